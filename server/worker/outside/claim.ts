import { LRUCache } from 'lru-cache';
import { taskName } from '../../contracts/index.ts';
import type { Lease } from '../../platform/database.ts';
import { hashToken, organizationOf } from '../../platform/ids.ts';
import { answerQuestion } from '../../platform/questions.ts';
import { Refusal } from '../../platform/refusal.ts';
import { chooseTask, episodeId, postponeDeadline } from '../../runs/index.ts';
import type { Claim, ClaimedEpisode, Handover, OutsideAction, TaskWish } from '../../runs/index.ts';
import { Superseded } from '../attempt.ts';
import type { LoadedPack, WorkerContext } from '../context.ts';
import { inGroups } from '../groups.ts';
import { playClaim } from '../lanes.ts';
import { settle } from '../lifecycle.ts';
import { grantEpisodes, tokenOf, type Request } from './hand-over.ts';
import type { Visit } from './visit.ts';
import { leaseChannel, type Visits } from './visits.ts';

/** A world that takes longer than this to open gives the time back to its agent. */
const SLOW_OPENING_MS = 100;
const MOST_AT_ONCE = 100;
const RUNS_KEPT = 1000;

function handoverOf(
  worker: WorkerContext,
  lease: Lease,
  { attempt, level, seed }: Pick<ClaimedEpisode, 'attempt' | 'level' | 'seed'>,
  instruction: string,
): Handover {
  return {
    episodeId: episodeId(lease.runId, lease.ordinals[0] ?? 0),
    attempt,
    task: { level, seed },
    instruction,
    mcpUrl: `${lease.gatewayUrl}/mcp`,
    token: tokenOf(worker, lease),
  };
}

/** Only this worker has the workspace, so it holds the lease, and takes the actions that workers pass on. */
async function keepWorkspace(worker: WorkerContext, claim: Claim, visit: Visit): Promise<void> {
  const hold = worker.holds.take(claim);
  hold.signal.addEventListener('abort', () => void visit.close());
  const take = (action: OutsideAction): Promise<unknown> =>
    visit.take(action).catch((error: unknown) => {
      if (!(error instanceof Superseded)) throw error;
    });
  const stopListening = worker.platform.bus.listen(leaseChannel(claim.leaseId), (envelope) =>
    worker.spawn(answerQuestion(worker.platform, envelope, take)),
  );
  await hold.until(visit.over).finally(stopListening);
}

async function repeatClaim(worker: WorkerContext, lease: Lease): Promise<Handover> {
  const where = { runId: lease.runId, ordinal: lease.ordinals[0] };
  const tokenHash = hashToken(tokenOf(worker, lease));
  const { versionId, ...episode } = await worker.platform.tenant(lease.organizationId).db(async (tx) => {
    // The token is another than before if GATEWRIGHT_SECRET has changed since the first claim.
    await tx.episode.updateMany({
      where: { ...where, leaseId: lease.id, tokenHash: { not: tokenHash } },
      data: { tokenHash },
    });
    return tx.episode.findFirstOrThrow({ where, select: { attempt: true, level: true, seed: true, versionId: true } });
  });
  const { instruction } = await worker.runtime.briefing(await worker.pack(versionId), episode);
  return handoverOf(worker, lease, episode, instruction);
}

async function openClaim(worker: WorkerContext, claim: Claim, visit: Visit): Promise<Handover | null> {
  const { attempt, lease } = visit;
  const startedAt = performance.now();
  const instruction = await visit.open().catch((error: unknown) => {
    // Only a workspace's lease expires. `keepWorkspace` releases that lease, which puts the episode back in line.
    if (lease.expiresAt) throw error;
    worker.spawn(settle(attempt, Promise.reject(error), worker.stopping));
    return null;
  });
  const openingMs = performance.now() - startedAt;
  if (openingMs > SLOW_OPENING_MS) await claim.tenant.db((tx) => postponeDeadline(tx, lease.id, openingMs));
  return instruction === null ? null : handoverOf(worker, lease, attempt.episode, instruction);
}

/**
 * A retry may hold episodes that were played already and only need judging. No agent is needed for those, so this turns
 * the agent's lease back into an ordinary lease of the worker.
 */
async function takeBackLease({ platform }: WorkerContext, { tenant, leaseId }: Claim): Promise<void> {
  const expiresAt = new Date(Date.now() + platform.config.leaseMs);
  const data = { claimKey: null, deadline: null, reached: true, expiresAt };
  await tenant.db((tx) => tx.lease.updateMany({ where: { id: leaseId }, data }));
}

/** Claims an episode, and gives what its agent needs as soon as it is ready. Null when there is none to be had. */
export type Claimer = (question: { runId: string; claimKey?: string; wish?: TaskWish }) => Promise<Handover | null>;

export function createClaimer(worker: WorkerContext, visits: Visits): Claimer {
  // A run's packs never change.
  const partsOf = new LRUCache<string, { versionId: string }[]>({
    max: RUNS_KEPT,
    ignoreFetchAbort: true,
    fetchMethod: (runId) =>
      worker.platform
        .tenant(organizationOf(runId))
        .db((tx) => tx.runPart.findMany({ where: { runId }, select: { versionId: true } })),
  });
  const packsOf = async (runId: string): Promise<LoadedPack[]> =>
    Promise.all((await partsOf.forceFetch(runId)).map(({ versionId }) => worker.pack(versionId)));
  // Requests are grouped by run and level, under the key "RUN LEVEL", because one claim takes episodes of one level.
  const grant = inGroups(MOST_AT_ONCE, async (line, requests: Request[]) => {
    const [runId = ''] = line.split(' ');
    return grantEpisodes(worker, runId, await packsOf(runId), requests);
  });

  return async function claimOne({ runId, claimKey, wish }): Promise<Handover | null> {
    const [pack] = await packsOf(runId);
    const task = wish && pack && chooseTask(pack.manifest, wish);
    const ask = (): ReturnType<typeof grant> => grant(`${runId} ${task?.level}`, { claimKey, task });
    let granted = await ask();
    while (granted.type === 'ask again') granted = await ask();
    if (granted.type === 'none') return null;
    if (granted.type === 'repeat') return repeatClaim(worker, granted.lease);

    const { claim, visit, freeTerminal } = granted;
    if (visit.attempt.episode.playedIn) {
      await takeBackLease(worker, claim).catch((error: unknown) => {
        freeTerminal?.();
        throw error;
      });
      worker.spawn(Promise.all(playClaim(worker, claim)).finally(freeTerminal));
      return claimOne({ runId, claimKey, wish });
    }
    void visit.over.then(freeTerminal);
    const { lease } = visit;
    if (lease.expiresAt) worker.spawn(keepWorkspace(worker, claim, visit));
    else visits.keep(episodeId(runId, visit.attempt.episode.ordinal), visit, hashToken(tokenOf(worker, lease)));
    const handover = await openClaim(worker, claim, visit);
    if (handover || !task) return handover;
    // The agent chose this task and its world did not open. Null would tell it to wait for room, which cannot help.
    const id = episodeId(runId, visit.attempt.episode.ordinal);
    throw new Refusal('PACK_UNAVAILABLE', `The world of ${taskName(task)} could not be opened. See ${id}.`);
  };
}
