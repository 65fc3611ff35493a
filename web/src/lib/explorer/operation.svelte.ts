import { getOperationAST, parse } from 'graphql';
import { UNREACHABLE } from '$lib/api/client';
import { subscribe } from '$lib/api/socket';

const MOST_RESULTS = 20;

type Request = { query: string; variables?: Record<string, unknown> };

/** Runs one operation at a time, and keeps the server's answers as they came, errors included. */
export class Operation {
  /** The newest first. */
  results = $state.raw<unknown[]>([]);
  received = $state(0);
  running = $state(false);
  #current = new AbortController();

  run(request: Request): void {
    this.stop();
    this.#current = new AbortController();
    [this.results, this.received, this.running] = [[], 0, true];
    const { signal } = this.#current;
    const add = (result: unknown): void => {
      if (!signal.aborted)
        [this.results, this.received] = [[result, ...this.results].slice(0, MOST_RESULTS), this.received + 1];
    };
    const end = (): void => {
      if (!signal.aborted) this.stop();
    };

    if (getOperationAST(parse(request.query))?.operation === 'subscription') {
      const error = (errors: unknown): void => {
        add({ errors: Array.isArray(errors) ? errors : [{ message: UNREACHABLE }] });
        end();
      };
      signal.onabort = subscribe(request, { next: add, error, complete: end });
    } else {
      void fetch('/graphql', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(request),
        signal,
      })
        .then((response) => response.json())
        .then(add, () => add({ errors: [{ message: UNREACHABLE }] }))
        .then(end);
    }
  }

  stop(): void {
    this.#current.abort();
    this.running = false;
  }
}
