import { EventEmitter, once } from 'node:events';

/**
 * Counts room for one kind of work. One organization may fill all `size` slots, and running work cannot be taken from
 * it. So that the others need not wait, each may still hold up to a quarter of `size`, until twice `size` are in use.
 */
export class Slots {
  readonly #held = new Map<string, number>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #used = 0;

  constructor(private readonly size: number) {}

  roomFor(organizationId: string): number {
    const ordinaryRoom = this.size - this.#used;
    const ownShareLeft = Math.ceil(this.size / 4) - (this.#held.get(organizationId) ?? 0);
    const roomUnderCeiling = 2 * this.size - this.#used;
    return Math.max(0, ordinaryRoom, Math.min(ownShareLeft, roomUnderCeiling));
  }

  /** Takes a slot, and gives the function that frees it. */
  take(organizationId: string): () => void {
    this.#count(organizationId, 1);
    return () => {
      this.#count(organizationId, -1);
      this.#events.emit('freed');
    };
  }

  /** Resolves when any slot is freed. */
  async freed(signal: AbortSignal): Promise<void> {
    await once(this.#events, 'freed', { signal }).catch(() => {});
  }

  /** Does the work once its organization has room, unless `signal` aborts first. */
  async use(organizationId: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    while (this.roomFor(organizationId) === 0) {
      await this.freed(signal);
      if (signal.aborted) return;
    }
    const free = this.take(organizationId);
    await work().finally(free);
  }

  #count(organizationId: string, change: number): void {
    const held = (this.#held.get(organizationId) ?? 0) + change;
    if (held === 0) this.#held.delete(organizationId);
    else this.#held.set(organizationId, held);
    this.#used += change;
  }
}
