import { worldKindOf, type Task } from '../../contracts/index.ts';
import type { Lease, Tx } from '../../platform/database.ts';
import { hashToken, newId, organizationOf } from '../../platform/ids.ts';
import { claimEpisodes, episodeId, type Claim } from '../../runs/index.ts';
import { Attempt } from '../attempt.ts';
import type { LoadedPack, WorkerContext } from '../context.ts';
import { graceMs } from '../openenv/presence.ts';
import { Visit } from './visit.ts';

export interface Request {
  claimKey?: string;
  /** In an open-ended run. Requests that are granted together are all of one level. */
  task?: Task;
}

/** What one request for an episode comes to. */
export type Grant =
  | { type: 'new'; claim: Claim; visit: Visit; freeTerminal?: () => void }
  | { type: 'repeat'; lease: Lease }
  | { type: 'none' }
  | { type: 'ask again' };

/** The token is derived from the lease, so that a repeated claim gets the same one although only its hash is stored. */
export function tokenOf(
  { platform }: WorkerContext,
  { id, runId, ordinals: [ordinal = 0] }: Pick<Lease, 'id' | 'runId' | 'ordinals'>,
): string {
  return `gwe1_${platform.vault.derive(`episode token ${id}`)}.${episodeId(runId, ordinal)}`;
}

/**
 * Splits a worker's lease into one for each outside agent, in the order of the claim's episodes. The new leases keep
 * an `expiresAt` only if the world cannot be replayed, because the episode is then lost when this worker is.
 */
async function splitLease(
  worker: WorkerContext,
  tx: Tx,
  { tenant, leaseId, run, episodes }: Claim,
  { manifest }: LoadedPack,
  requests: (Request | undefined)[],
): Promise<Lease[]> {
  const limitMs = Math.max(manifest.limits.seconds * 1000, run.openEnded ? graceMs(worker.platform) : 0);
  const rows = episodes.map(({ ordinal }, index) => {
    const id = newId('lease', tenant.organizationId);
    const tokenHash = hashToken(tokenOf(worker, { id, runId: run.id, ordinals: [ordinal] }));
    return { id, ordinal, tokenHash, claimKey: requests[index]?.claimKey };
  });
  const leases = await tx.$queryRaw<Lease[]>`
    WITH split AS (
      SELECT * FROM json_to_recordset(${JSON.stringify(rows)}::text::json)
        AS w(id text, ordinal int, "tokenHash" text, "claimKey" text)
    ), whole AS (
      DELETE FROM "Lease" WHERE id = ${leaseId} RETURNING "expiresAt"
    ), handed AS (
      UPDATE "Episode" e SET "leaseId" = split.id, "tokenHash" = split."tokenHash" FROM split
      WHERE e."runId" = ${run.id} AND e.ordinal = ANY(${rows.map(({ ordinal }) => ordinal)}::int[]) AND e.ordinal = split.ordinal
    )
    INSERT INTO "Lease" (id, "runId", ordinals, "claimKey", "gatewayUrl", reached, deadline, "expiresAt")
    SELECT id, ${run.id}, ARRAY[ordinal], "claimKey", ${worker.gatewayUrl}, false,
      ${new Date(Date.now() + limitMs).toISOString()}::text::timestamptz,
      CASE WHEN ${!worldKindOf(manifest).replays} THEN "expiresAt" END
    FROM split, whole
    RETURNING *`;
  return rows.flatMap(({ id }) => leases.filter((lease) => lease.id === id));
}

/**
 * The grants of the requests whose claim key was used before, by their place in `requests`. A key that has a lease gets
 * that lease. A key that first appears earlier in this group has none yet, so its later requests must ask again.
 */
async function grantsForRepeats(tx: Tx, runId: string, requests: Request[]): Promise<Map<number, Grant>> {
  const claimKeys = requests.map(({ claimKey }) => claimKey);
  const keys = claimKeys.filter((key) => key !== undefined);
  const earlier = keys.length > 0 ? await tx.lease.findMany({ where: { runId, claimKey: { in: keys } } }) : [];
  const grants = new Map<number, Grant>();
  for (const [place, key] of claimKeys.entries()) {
    const lease = earlier.find(({ claimKey }) => claimKey === key);
    if (lease) grants.set(place, { type: 'repeat', lease });
    else if (key !== undefined && claimKeys.indexOf(key) < place) grants.set(place, { type: 'ask again' });
  }
  return grants;
}

/** Leases episodes of a run for all of these requests in one transaction, as far as one of its packs has them. */
export async function grantEpisodes(
  worker: WorkerContext,
  runId: string,
  packs: LoadedPack[],
  requests: Request[],
): Promise<Grant[]> {
  const tenant = worker.platform.tenant(organizationOf(runId));
  const needsSandbox = (versionId: string): boolean =>
    packs.some(({ id, manifest }) => id === versionId && worldKindOf(manifest).needsSandbox);
  const hasTerminal = (): boolean => worker.hasSandbox && worker.terminals.roomFor(tenant.organizationId) > 0;

  /** By place in `requests`. `answerRepeats` adds the repeats, and `handOver` adds the new episodes. */
  const grants = new Map<number, Grant>();
  /** The places of the requests that need a new episode. Only `answerRepeats` sets it. */
  let freshPlaces: number[] = [];
  /** Set by `handOver` when it takes a terminal, which must be freed if the transaction then fails. */
  let freeTerminal: (() => void) | undefined;

  /** Gives true when every request is a repeat, so that there is nothing to claim. */
  async function answerRepeats(tx: Tx): Promise<boolean> {
    for (const [place, grant] of await grantsForRepeats(tx, runId, requests)) grants.set(place, grant);
    freshPlaces = [...requests.keys()].filter((place) => !grants.has(place));
    return freshPlaces.length === 0;
  }

  function batchSize(versionId: string): number {
    if (!needsSandbox(versionId)) return freshPlaces.length;
    return hasTerminal() ? 1 : 0;
  }

  async function handOver(tx: Tx, made: Claim): Promise<void> {
    const pack = packs.find(({ id }) => id === made.versionId);
    if (!pack) throw new Error(`The claim ${made.leaseId} is of none of the run's packs.`);
    // The terminal is taken before the commit, so that the next claim does not count it as free.
    if (needsSandbox(pack.id)) freeTerminal = worker.terminals.take(tenant.organizationId);
    const freshRequests = freshPlaces.map((place) => requests[place]);
    const leases = await splitLease(worker, tx, made, pack, freshRequests);
    for (const [index, place] of freshPlaces.entries()) {
      const [lease, episode] = [leases[index], made.episodes[index]];
      // The claim may hold fewer episodes than were asked for.
      if (!lease || !episode) return;
      const visit = new Visit(new Attempt(worker, made.run, pack, episode), lease, false);
      grants.set(place, {
        type: 'new',
        claim: { ...made, leaseId: lease.id, episodes: [episode] },
        visit,
        freeTerminal,
      });
    }
  }

  const level = requests[0]?.task?.level;
  const seeds = (): number[] => freshPlaces.flatMap((place) => requests[place]?.task?.seed ?? []);
  // Inside its transaction, `claimEpisodes` calls `answerRepeats` first, so the other callbacks can read `freshPlaces`.
  const claim = await claimEpisodes(tenant, {
    lane: 'external',
    runId,
    chosen: level === undefined ? undefined : () => ({ level, seeds: seeds() }),
    isRepeat: answerRepeats,
    batchSize,
    amend: handOver,
  }).catch((error: unknown) => {
    freeTerminal?.();
    throw error;
  });
  // If the claim got some episodes, there may be more for the requests that it left without one.
  return requests.map((_request, place) => grants.get(place) ?? { type: claim ? 'ask again' : 'none' });
}
