import { createParser } from 'eventsource-parser';
import { LRUCache } from 'lru-cache';
import { readWhole, type Outbound } from '../../platform/outbound.ts';
import { holdsError, type HttpReply } from './provider-error.ts';

/** A reply that was read to its end. */
export type Received = { body: string } | { events: string[] };

export class ErrorReply extends Error {
  constructor(readonly reply: HttpReply) {
    super('The provider answered with an error.');
  }
}

/** The model was still writing when the episode's time ran out. */
export class OutOfTime extends Error {}

/** When each server last finished a reply to this process. */
const lastReplyAt = new LRUCache<string, number>({ max: 1000 });

/** One attempt at a model call, and the time that the model took over it. */
export class Exchange {
  readonly #outbound: Pick<Outbound, 'send'>;
  readonly #signal: AbortSignal;
  readonly #msLeft: number;
  readonly #askedAt = performance.now();
  #startedAt: number | undefined;

  constructor(outbound: Pick<Outbound, 'send'>, signal: AbortSignal, msLeft: number) {
    this.#outbound = outbound;
    this.#signal = signal;
    this.#msLeft = msLeft;
  }

  get ms(): number {
    return performance.now() - (this.#startedAt ?? this.#askedAt);
  }

  /**
   * Starts the model's time at the later of our request and the server's last reply to us, so that time in its queue is
   * not charged to the agent. A server that takes one request at a time cannot have begun this one any earlier. On a
   * server that takes many, this forgives at most the wait for the first token.
   */
  #startClock(origin: string): void {
    this.#startedAt ??= Math.max(this.#askedAt, lastReplyAt.get(origin) ?? 0);
  }

  async send(url: URL, init: RequestInit): Promise<Received> {
    const { status, headers, body } = await this.#outbound.send(url, { ...init, signal: this.#signal });
    try {
      if (status < 300 && String(headers['content-type']).includes('text/event-stream')) {
        const events = await this.#readEvents(url.origin, body);
        const failed = events.find(holdsError);
        if (failed) throw new ErrorReply({ status, headers, body: failed });
        return { events };
      }
      const text = (await readWhole(body)).toString();
      this.#startClock(url.origin);
      const isFailure = status >= 300 || !text.trimStart().startsWith('{') || holdsError(text);
      if (isFailure) throw new ErrorReply({ status, headers, body: text });
      return { body: text };
    } finally {
      lastReplyAt.set(url.origin, performance.now());
    }
  }

  async #readEvents(origin: string, body: AsyncIterable<Uint8Array>): Promise<string[]> {
    const events: string[] = [];
    const parser = createParser({
      onEvent({ data }) {
        if (data) events.push(data);
      },
    });
    const decoder = new TextDecoder();
    for await (const bytes of body) {
      const known = events.length;
      parser.feed(decoder.decode(bytes, { stream: true }));
      // A comment or a ping keeps a connection open, and does not show that the model is at work.
      if (events.slice(known).every((data) => /^\{\s*"type":\s*"ping"/.test(data))) continue;
      if (this.#startedAt !== undefined && this.ms > this.#msLeft) throw new OutOfTime();
      this.#startClock(origin);
    }
    // Some servers leave out the blank line after their last event.
    parser.feed('\n\n');
    return events;
  }
}
