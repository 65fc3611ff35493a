import type { Lease } from '../platform/database.ts';
import type { QueueName } from '../platform/queue.ts';
import { closeIdleRuns, episodeId, releaseLease } from '../runs/index.ts';
import type { WorkerContext } from './context.ts';
import type { Visits } from './outside/visits.ts';

export const SWEEP_MS = 2000;
const MOST_AT_ONCE = 200;

/** `expired` is true when its worker has stopped renewing it. Otherwise its outside agent is past the deadline. */
type OverdueLease = Lease & { expired: boolean | null };

/** Gives the function that makes one sweep: it takes back what was left, and enqueues what the database says is due. */
export function createSweeper(worker: WorkerContext, visits: Visits): () => Promise<void> {
  const { platform } = worker;
  const { leaseMs } = platform.config;
  const ending = new Set<string>();
  let sweptAt = performance.now();
  let patientUntil = 0;

  function endLateEpisode({ id, runId, ordinals: [ordinal = 0] }: Lease): void {
    if (ending.has(id)) return;
    ending.add(id);
    worker.spawn(
      visits.act({ type: 'deadline', episodeId: episodeId(runId, ordinal) }).finally(() => ending.delete(id)),
    );
  }

  async function takeBack(lease: OverdueLease): Promise<void> {
    if (lease.expired) await releaseLease(platform.tenant(lease.organizationId), lease.runId, lease.id, 'if expired');
    else endLateEpisode(lease);
  }

  async function sweepLeases(): Promise<void> {
    const leases = await platform.system.$queryRaw<OverdueLease[]>`
      SELECT *, "expiresAt" < now() AS expired FROM "Lease" WHERE "expiresAt" < now() OR deadline < now() LIMIT ${MOST_AT_ONCE}`;
    // When the database has been away, every lease looks abandoned. Their holders get the time to renew them.
    const wasAway = performance.now() - sweptAt > SWEEP_MS + leaseMs / 2;
    if (wasAway) patientUntil = performance.now() + leaseMs / 2;
    if (performance.now() >= patientUntil) {
      for (const lease of leases) await takeBack(lease);
    }
    sweptAt = performance.now();
  }

  return async () => {
    await sweepLeases();
    await closeIdleRuns(platform);
    const due = await platform.system.$queryRaw<{ queue: QueueName; id: string }[]>`
      SELECT DISTINCT p.lane::text AS queue, p."organizationId" AS id FROM "Run" r JOIN "RunPart" p ON p."runId" = r.id
        WHERE r."finishedAt" IS NULL AND p.lane <> 'external' AND (p.started < p.planned OR p.requeued <> '{}')
      UNION ALL (SELECT 'announce', id FROM "Run" WHERE "announcedAt" IS NULL AND "finishedAt" IS NOT NULL LIMIT ${MOST_AT_ONCE})
      UNION ALL (SELECT 'certify', id FROM "Publication" WHERE "dueAt" <= now() ORDER BY "dueAt" LIMIT ${MOST_AT_ONCE})
      UNION ALL (SELECT 'deliver', id FROM "WebhookDelivery" WHERE "dueAt" <= now() ORDER BY "dueAt" LIMIT ${MOST_AT_ONCE})`;
    for (const { queue, id } of due) platform.queue.add(queue, id);
  };
}
