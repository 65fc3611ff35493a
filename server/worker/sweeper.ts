import type { Lease } from '../platform/database.ts';
import type { QueueName } from '../platform/queue.ts';
import { episodeId, releaseLease } from '../runs/index.ts';
import type { WorkerContext } from './context.ts';
import { actForOutsider } from './outside-agents.ts';

const MOST_AT_ONCE = 200;

/** Returns the function that makes one sweep: it enqueues whatever the database says is due, and takes back what was left. */
export function createSweeper(worker: WorkerContext): () => Promise<void> {
  const { platform } = worker;
  const ending = new Set<string>();

  function endLateEpisode({ id, runId, ordinals: [ordinal = 0] }: Lease): void {
    if (ending.has(id)) return;
    ending.add(id);
    worker.spawn(
      actForOutsider(worker, { type: 'end', episodeId: episodeId(runId, ordinal), reason: 'time_limit' }).finally(() =>
        ending.delete(id),
      ),
    );
  }

  return async () => {
    const leases = await platform.system.$queryRaw<(Lease & { expired: boolean | null })[]>`
      SELECT *, "expiresAt" < now() AS expired FROM "Lease" WHERE "expiresAt" < now() OR deadline < now() LIMIT ${MOST_AT_ONCE}`;
    for (const lease of leases) {
      if (lease.expired) await releaseLease(platform.tenant(lease.organizationId), lease.runId, lease.id, 'if expired');
      else endLateEpisode(lease);
    }

    const due = await platform.system.$queryRaw<{ queue: QueueName; id: string }[]>`
      SELECT DISTINCT p.lane::text AS queue, p."organizationId" AS id FROM "Run" r JOIN "RunPart" p ON p."runId" = r.id
        WHERE r."finishedAt" IS NULL AND p.lane <> 'external' AND (p.started < p.planned OR p.requeued <> '{}')
      UNION ALL (SELECT 'announce', id FROM "Run" WHERE "announcedAt" IS NULL AND "finishedAt" IS NOT NULL LIMIT ${MOST_AT_ONCE})
      UNION ALL (SELECT 'certify', id FROM "Publication" WHERE "dueAt" <= now() ORDER BY "dueAt" LIMIT ${MOST_AT_ONCE})
      UNION ALL (SELECT 'deliver', id FROM "WebhookDelivery" WHERE "dueAt" <= now() ORDER BY "dueAt" LIMIT ${MOST_AT_ONCE})`;
    for (const { queue, id } of due) platform.queue.add(queue, id);
  };
}
