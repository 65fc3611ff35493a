import { setMaxListeners } from 'node:events';
import { Gauge } from 'prom-client';
import type { Platform } from '../platform/platform.ts';
import { releaseLease, type Claim } from '../runs/index.ts';

/** The leases that this worker holds. */
export class Holds {
  readonly #held = new Map<string, { runId: string; controller: AbortController }>();

  constructor(private readonly platform: Platform) {
    const held = this.#held;
    new Gauge({
      name: 'gatewright_leases',
      help: 'Claims of episodes that this worker holds.',
      registers: [platform.metrics],
      collect() {
        this.set(held.size);
      },
    });
  }

  /**
   * Keeps a claim's lease alive while `work` runs, and aborts its signal when the lease is lost or the run ends.
   * Unless `work` resolves to true, whatever is unfinished goes back in line.
   */
  async hold({ tenant, run, leaseId }: Claim, work: (signal: AbortSignal) => Promise<boolean>): Promise<void> {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    this.#held.set(leaseId, { runId: run.id, controller });
    let done = false;
    try {
      done = await work(controller.signal);
    } finally {
      this.#held.delete(leaseId);
      if (!done) await releaseLease(tenant, run.id, leaseId, 'now');
    }
  }

  /** Aborts one run's work, or all. */
  abort(runId?: string): void {
    for (const held of this.#held.values()) if ((runId ?? held.runId) === held.runId) held.controller.abort();
  }

  async renew(): Promise<void> {
    const ids = [...this.#held.keys()];
    if (ids.length === 0) return;
    // A locked lease is being ended, and waiting for it could deadlock with a commit that ends several.
    const alive = await this.platform.system.$queryRaw<{ id: string }[]>`
      WITH renewed AS (
        UPDATE "Lease" SET "expiresAt" = now() + ${this.platform.config.leaseMs}::int * interval '1 ms'
        WHERE id IN (SELECT id FROM "Lease" WHERE id = ANY(${ids}::text[]) AND "expiresAt" IS NOT NULL FOR UPDATE SKIP LOCKED)
      )
      SELECT id FROM "Lease" WHERE id = ANY(${ids}::text[])`;
    const kept = new Set(alive.map(({ id }) => id));
    for (const id of ids) if (!kept.has(id)) this.#held.get(id)?.controller.abort();
  }
}
