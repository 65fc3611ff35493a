import { quotasOf } from '../accounts/index.ts';
import {
  lockOrganization,
  type Episode,
  type Lane,
  type Organization,
  type Run,
  type RunPart,
  type Tx,
} from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import type { Tenant } from '../platform/platform.ts';
import { sumOf } from '../scoring/index.ts';
import { changeRun } from './run-change.ts';

export type ClaimedEpisode = Pick<Episode, 'ordinal' | 'seed' | 'trial' | 'attempt' | 'turnCount'>;

/** Some episodes of one version in one run, held by one worker. */
export interface Claim {
  tenant: Tenant;
  leaseId: string;
  run: Run;
  versionId: string;
  episodes: ClaimedEpisode[];
}

interface ClaimRequest {
  lane: Lane;
  /** Only from this run, and of its parts only those that `accepts`. */
  runId?: string;
  accepts?: (versionId: string) => boolean;
  most: (versionId: string) => number;
}

type OpenPart = Pick<RunPart, 'runId' | 'versionId' | 'lane' | 'running'> &
  Pick<Run, 'agentId' | 'concurrency'> &
  Pick<Organization, 'runningQuota' | 'queuedQuota'> & { waiting: number };

/** The part whose turn it is, and how many of its episodes the quota and the agent's concurrency leave room for. */
async function nextPart(
  tenant: Tenant,
  tx: Tx,
  request: ClaimRequest,
): Promise<(OpenPart & { room: number }) | undefined> {
  await lockOrganization(tx, 'claims');
  const parts = await tx.$queryRaw<OpenPart[]>`
    SELECT p."runId", p."versionId", p.lane, p.running, p.planned - p.started + cardinality(p.requeued) AS waiting,
      r."agentId", r.concurrency, o."runningQuota", o."queuedQuota"
    FROM "Run" r JOIN "RunPart" p ON p."runId" = r.id JOIN "Organization" o ON o.id = r."organizationId"
    WHERE r."finishedAt" IS NULL AND p.scored + p.unscored < p.planned
    ORDER BY r."claimedAt" NULLS FIRST, r.id, p.started::float8 / p.planned, p."firstOrdinal"`;
  const running = sumOf(parts, (part) => part.running);

  for (const part of parts) {
    if (part.lane !== request.lane || part.waiting === 0) continue;
    if ((request.runId ?? part.runId) !== part.runId || request.accepts?.(part.versionId) === false) continue;
    const agentRoom =
      (part.concurrency ?? Infinity) - sumOf(parts, (other) => (other.agentId === part.agentId ? other.running : 0));
    const quotaRoom = quotasOf(part, tenant.platform.config.limits).running - running;
    const room = Math.min(part.waiting, agentRoom, quotaRoom, request.most(part.versionId));
    if (room > 0) return { ...part, room };
  }
  return undefined;
}

/** Episodes that lost their worker go first. Rows for new ones are made here. */
async function takeEpisodes(
  tx: Tx,
  run: Run,
  versionId: string,
  leaseId: string,
  count: number,
): Promise<ClaimedEpisode[]> {
  return tx.$queryRaw<ClaimedEpisode[]>`
    WITH part AS MATERIALIZED (
      SELECT "firstOrdinal", started, requeued[:${count}::int] AS again,
        least(planned - started, greatest(0, ${count}::int - cardinality(requeued))) AS fresh
      FROM "RunPart" WHERE "runId" = ${run.id} AND "versionId" = ${versionId}
    ), resumed AS (
      UPDATE "Episode" SET status = 'RUNNING', attempt = attempt + 1, "leaseId" = ${leaseId},
        sequence = ${run.sequence}::int + array_position((SELECT again FROM part), ordinal)
      WHERE "runId" = ${run.id} AND ordinal = ANY((SELECT again FROM part)::int[])
      RETURNING ordinal, seed, trial, attempt, "turnCount"
    ), created AS (
      INSERT INTO "Episode" ("runId", ordinal, "versionId", seed, trial, status, sequence, "leaseId", "startedAt")
      SELECT ${run.id}, "firstOrdinal" + n, ${versionId}, ${run.firstSeed}::int + n / ${run.trials}::int, n % ${run.trials}::int,
        'RUNNING', ${run.sequence}::int + cardinality(again) + n - started + 1, ${leaseId}, now()
      FROM part, generate_series(started, started + fresh - 1) AS n
      RETURNING ordinal, seed, trial, attempt, "turnCount"
    ), counted AS (
      UPDATE "RunPart" p SET started = p.started + fresh, running = running + cardinality(again) + fresh,
        requeued = requeued[${count}::int + 1:]
      FROM part WHERE "runId" = ${run.id} AND "versionId" = ${versionId}
    )
    SELECT * FROM resumed UNION ALL SELECT * FROM created`;
}

export function claimEpisodes(tenant: Tenant, request: ClaimRequest): Promise<Claim | null> {
  let part: Awaited<ReturnType<typeof nextPart>>;
  const locate = async (tx: Tx): Promise<string | undefined> => (part = await nextPart(tenant, tx, request))?.runId;

  return changeRun(tenant, locate, async (tx, run) => {
    if (!part) return null;
    const leaseId = newId('lease', tenant.organizationId);
    const episodes = await takeEpisodes(tx, run, part.versionId, leaseId, part.room);
    await tx.$executeRaw`
      INSERT INTO "Lease" (id, "runId", ordinals, "expiresAt")
      VALUES (${leaseId}, ${run.id}, ${episodes.map(({ ordinal }) => ordinal)}::int[],
        now() + ${tenant.platform.config.leaseMs}::int * interval '1 ms')`;
    const now = new Date();
    Object.assign(run, {
      status: 'RUNNING',
      startedAt: run.startedAt ?? now,
      claimedAt: now,
      sequence: run.sequence + episodes.length,
    });
    return { tenant, leaseId, run, versionId: part.versionId, episodes };
  });
}

/**
 * Puts a lease's unfinished episodes back in line. A world's stored steps stay, to be replayed. A workspace cannot
 * be replayed, so the steps taken in one are void.
 */
export async function releaseLease(
  tenant: Tenant,
  runId: string,
  leaseId: string,
  when: 'now' | 'if expired',
): Promise<void> {
  const lane = await changeRun(tenant, runId, async (tx, run) => {
    const [lease] = await tx.$queryRaw<{ ordinals: number[] }[]>`
      DELETE FROM "Lease" WHERE id = ${leaseId} AND (${when === 'now'} OR "expiresAt" < now()) RETURNING ordinals`;
    const where = { runId, ordinal: { in: lease?.ordinals ?? [] }, leaseId, status: 'RUNNING' } as const;
    const episodes = await tx.episode.findMany({ where, select: { ordinal: true, versionId: true } });
    if (!episodes[0]) return null;

    const ordinals = episodes.map(({ ordinal }) => ordinal);
    const part = await tx.runPart.update({
      where: { runId_versionId: { runId, versionId: episodes[0].versionId } },
      data: { running: { decrement: ordinals.length }, requeued: { push: ordinals } },
    });
    run.sequence += await tx.$executeRaw`
      UPDATE "Episode" SET status = 'QUEUED', "leaseId" = NULL, "tokenHash" = NULL,
        sequence = ${run.sequence}::int + array_position(${ordinals}::int[], ordinal)
      WHERE "runId" = ${runId} AND ordinal = ANY(${ordinals}::int[])`;
    if (part.lane === 'terminal' || part.lane === 'external') {
      await tx.turn.deleteMany({ where: { runId, ordinal: { in: ordinals } } });
      await tx.$executeRaw`
        UPDATE "Episode" SET restarts = restarts + 1, "stepCount" = 0, "turnCount" = 0, findings = NULL
        WHERE "runId" = ${runId} AND ordinal = ANY(${ordinals}::int[])`;
    }
    return part.lane;
  });
  if (lane && lane !== 'external') tenant.platform.queue.add(lane, tenant.organizationId);
}

/** Gives a claimed episode to the holder of a token. Unless a worker keeps its workspace, the lease no longer expires. */
export async function handOver(
  { tenant, run, leaseId }: Claim,
  ordinal: number,
  terms: { tokenHash: string; deadline: Date; keepsWorkspace: boolean },
): Promise<boolean> {
  const handed = await changeRun(tenant, run.id, async (tx) => {
    const { tokenHash, deadline, keepsWorkspace } = terms;
    await tx.lease.updateMany({
      where: { id: leaseId },
      data: { deadline, expiresAt: keepsWorkspace ? undefined : null },
    });
    return tx.episode.updateMany({
      where: { runId: run.id, ordinal, leaseId, status: 'RUNNING' },
      data: { tokenHash },
    });
  });
  return handed?.count === 1;
}
