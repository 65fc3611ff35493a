import { EventEmitter, once } from 'node:events';

/** Counts room for work. Unlike a queue it holds nothing back: work is claimed only once there is room for it. */
export class Slots {
  readonly #events = new EventEmitter();

  constructor(public free: number) {}

  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    this.free--;
    try {
      return await work();
    } finally {
      this.free++;
      this.#events.emit('freed');
    }
  }

  async someFree(): Promise<void> {
    while (this.free <= 0) await once(this.#events, 'freed');
  }
}
