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
import { windDownAtCap } from './charges/spending-caps.ts';
import { addEpisodes } from './open/open-claims.ts';
import { changeRun } from './run-change.ts';
import { settleRun } from './run-ending.ts';

export type ClaimedEpisode = Pick<
  Episode,
  'ordinal' | 'level' | 'seed' | 'trial' | 'attempt' | 'failures' | 'turnCount' | 'playedIn'
>;

/** Some episodes of one part of a run, held by one worker. */
export interface Claim {
  tenant: Tenant;
  leaseId: string;
  run: Run;
  versionId: string;
  episodes: ClaimedEpisode[];
}

interface ClaimRequest {
  lane: Lane;
  /** Only from this run. */
  runId?: string;
  /** In an open-ended run, the tasks to add. Asked after `isRepeat`. */
  chosen?(): { level: number; seeds: number[] };
  /** The most episodes of this version to take. */
  batchSize(versionId: string): number;
  /** Called first, under the lock that holds back the organization's other claims. If true, nothing is claimed. */
  isRepeat?(tx: Tx): Promise<boolean>;
  /** Called last, once the episodes are leased and before the claim's transaction commits. */
  amend?(tx: Tx, claim: Claim): Promise<void>;
}

type OpenPart = Pick<RunPart, 'runId' | 'versionId' | 'level' | 'lane' | 'running'> &
  Pick<Run, 'agentId' | 'concurrency'> &
  Pick<Organization, 'runningQuota' | 'queuedQuota'> & { waiting: number };

/** The part whose turn it is, and how many of its episodes the quota and the agent's concurrency leave room for. */
async function nextPart(
  tenant: Tenant,
  tx: Tx,
  request: ClaimRequest,
): Promise<(OpenPart & { room: number }) | undefined> {
  const chosen = request.chosen?.();
  const parts = await tx.$queryRaw<OpenPart[]>`
    SELECT p."runId", p."versionId", p.level, p.lane, p.running,
      CASE WHEN r."stopReason" IS NULL THEN p.planned - p.started + cardinality(p.requeued) ELSE 0 END AS waiting,
      r."agentId", r.concurrency, o."runningQuota", o."queuedQuota"
    FROM "Run" r JOIN "RunPart" p ON p."runId" = r.id JOIN "Organization" o ON o.id = r."organizationId"
    WHERE r."finishedAt" IS NULL AND (p.scored + p.unscored + p.cancelled < p.planned OR r.id = ${chosen ? request.runId : null}::text)
    ORDER BY r."claimedAt" NULLS FIRST, r.id, p.started::float8 / greatest(p.planned, 1), p."firstOrdinal"`;
  const running = sumOf(parts, (part) => part.running);

  for (const part of parts) {
    const isOtherRun = request.runId !== undefined && request.runId !== part.runId;
    const chosenHere = chosen?.level === part.level ? chosen.seeds.length : 0;
    const waiting = part.waiting + chosenHere;
    if (isOtherRun || part.lane !== request.lane || waiting === 0) continue;
    const sharing = parts.filter((other) =>
      part.agentId ? other.agentId === part.agentId : other.runId === part.runId,
    );
    const agentRoom = (part.concurrency ?? Infinity) - sumOf(sharing, (other) => other.running);
    const quotaRoom = quotasOf(part, tenant.platform.config.limits).running - running;
    const room = Math.min(waiting, agentRoom, quotaRoom, request.batchSize(part.versionId));
    if (room > 0) return { ...part, room };
  }
  return undefined;
}

/** Episodes that have a row and wait for a worker go first. Rows for new ones are made here. */
async function takeEpisodes(
  tx: Tx,
  run: Run,
  { versionId, level, room: count }: OpenPart & { room: number },
  leaseId: string,
): Promise<ClaimedEpisode[]> {
  return tx.$queryRaw<ClaimedEpisode[]>`
    WITH part AS MATERIALIZED (
      SELECT "firstOrdinal", "seedOffset", started, requeued[:${count}::int] AS again,
        least(planned - started, greatest(0, ${count}::int - cardinality(requeued))) AS fresh
      FROM "RunPart" WHERE "runId" = ${run.id} AND "versionId" = ${versionId} AND level = ${level}
    ), resumed AS (
      UPDATE "Episode" SET status = 'RUNNING', attempt = attempt + 1, "leaseId" = ${leaseId},
        "startedAt" = CASE WHEN attempt = 0 AND "playedIn" IS NULL THEN now() ELSE "startedAt" END,
        sequence = ${run.sequence}::int + array_position((SELECT again FROM part), ordinal)
      WHERE "runId" = ${run.id} AND ordinal = ANY((SELECT again FROM part)::int[])
      RETURNING ordinal, level, seed, trial, attempt, failures, "turnCount", "playedIn"
    ), created AS (
      INSERT INTO "Episode" ("runId", ordinal, "versionId", level, seed, trial, status, sequence, "leaseId", "startedAt")
      SELECT ${run.id}, "firstOrdinal" + n, ${versionId}, ${level}, ${run.firstSeed}::int + "seedOffset" + n / ${run.trials}::int, n % ${run.trials}::int,
        'RUNNING', ${run.sequence}::int + cardinality(again) + n - started + 1, ${leaseId}, now()
      FROM part, generate_series(started, started + fresh - 1) AS n
      RETURNING ordinal, level, seed, trial, attempt, failures, "turnCount", "playedIn"
    ), counted AS (
      UPDATE "RunPart" p SET started = p.started + fresh, running = running + cardinality(again) + fresh,
        requeued = requeued[${count}::int + 1:]
      FROM part WHERE "runId" = ${run.id} AND "versionId" = ${versionId} AND level = ${level}
    )
    SELECT * FROM resumed UNION ALL SELECT * FROM created`;
}

async function takeLease(
  tenant: Tenant,
  tx: Tx,
  run: Run,
  part: OpenPart & { room: number },
  seeds?: number[],
): Promise<Claim> {
  const leaseId = newId('lease', tenant.organizationId);
  const episodes = seeds
    ? await addEpisodes(tenant, tx, run, part, seeds.slice(0, part.room), leaseId)
    : await takeEpisodes(tx, run, part, leaseId);
  await tx.$executeRaw`
    INSERT INTO "Lease" (id, "runId", ordinals, "expiresAt")
    VALUES (${leaseId}, ${run.id}, ${episodes.map(({ ordinal }) => ordinal)}::int[],
      now() + ${tenant.platform.config.leaseMs}::int * interval '1 ms')`;
  run.status = 'RUNNING';
  run.claimedAt = new Date();
  run.startedAt ??= run.claimedAt;
  run.sequence += episodes.length;
  return { tenant, leaseId, run, versionId: part.versionId, episodes };
}

/** Leases some of an organization's waiting episodes. Null when none can be had now. */
export async function claimEpisodes(tenant: Tenant, request: ClaimRequest): Promise<Claim | null> {
  let part: Awaited<ReturnType<typeof nextPart>>;
  async function locate(tx: Tx): Promise<string | undefined> {
    await lockOrganization(tx, 'claims');
    if (await request.isRepeat?.(tx)) return undefined;
    part = await nextPart(tenant, tx, request);
    return part?.runId;
  }

  const outcome = await changeRun(tenant, locate, async (tx, run) => {
    // The run was not yet locked when its part was chosen, so it may have ended or begun to wind down since.
    if (!part || run.finishedAt || run.stopReason) return null;
    // Other runs may have reached a cap since this one was last charged.
    await windDownAtCap(tx, run);
    if (run.stopReason) {
      await settleRun(tx, run);
      return 'at a cap' as const;
    }
    const claim = await takeLease(tenant, tx, run, part, request.chosen?.().seeds);
    await request.amend?.(tx, claim);
    return claim;
  });
  // The run that reached a cap now has a stop reason, so the next try passes over it.
  return outcome === 'at a cap' ? claimEpisodes(tenant, request) : outcome;
}
