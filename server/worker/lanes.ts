import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { QueueName } from '../platform/queue.ts';
import { claimEpisodes, type Claim } from '../runs/index.ts';
import { attemptsOf } from './attempt.ts';
import type { WorkerContext } from './context.ts';
import { advance, settle } from './lifecycle.ts';
import { playerOf } from './players.ts';
import { Slots } from './slots.ts';

// A batch is sized to take about this long, so that a claim costs little beside it. Several overlap, so results come
// more often than this.
const BATCH_MS = 2000;
const FIRST_BATCH = 10;
const LARGEST_BATCH = 400;
const LARGEST_CLAIM = 100;

interface Lane {
  name: Extract<QueueName, 'scripted' | 'model' | 'terminal'>;
  slots: Slots;
  /** How many episodes to claim, with room for this many slots. */
  batchSize(versionId: string, room: number): number;
  /** Takes a promise for each episode, and gives one for each slot that the claim needs. Its end frees that slot. */
  inSlots(claim: Claim, episodes: Promise<unknown>[]): Promise<unknown>[];
}

/** Plays a claim under its lease. Each promise resolves when an episode's play is over, in whichever way. */
export function playClaim(worker: WorkerContext, claim: Claim): Promise<unknown>[] {
  const hold = worker.holds.take(claim);
  const playing = attemptsOf(worker, claim).then((attempts) => {
    const player = playerOf(claim, hold.signal);
    return attempts.map((attempt) => ({ attempt, advancing: advance(attempt, player, hold.signal) }));
  });
  const settled = playing.then((plays) =>
    Promise.all(plays.map(({ attempt, advancing }) => settle(attempt, advancing, hold.signal))),
  );
  const areAllSettled = settled.then((each) => each.every(Boolean));
  worker.spawn(hold.until(areAllSettled));
  return claim.episodes.map((_episode, index) => playing.then((plays) => plays[index]?.advancing).catch(() => {}));
}

/** A whole batch takes one slot. */
function scriptedLane(worker: WorkerContext): Lane {
  const sizes = new LRUCache<string, number>({ max: 1000 });
  async function timeBatch({ versionId }: Claim, episodes: Promise<unknown>[]): Promise<void> {
    const startedAt = performance.now();
    await Promise.all(episodes);
    const fitting = Math.ceil((episodes.length * BATCH_MS) / (performance.now() - startedAt));
    sizes.set(versionId, Math.max(FIRST_BATCH, Math.min(fitting, 10 * episodes.length, LARGEST_BATCH)));
  }
  return {
    name: 'scripted',
    // More batches than threads, so that a thread has the next one to play while the last is stored.
    slots: new Slots(worker.platform.config.threads + 2),
    batchSize: (versionId) => sizes.get(versionId) ?? FIRST_BATCH,
    inSlots: (claim, episodes) => [timeBatch(claim, episodes)],
  };
}

/** Each episode takes a slot. */
function stepByStepLane(name: Lane['name'], slots: Slots, largestClaim: number): Lane {
  return {
    name,
    slots,
    batchSize: (_versionId, room) => Math.min(largestClaim, room),
    inSlots: (_claim, episodes) => episodes,
  };
}

/** Each job names an organization with work waiting. Organizations take turns, one claim each. */
async function serve(worker: WorkerContext, lane: Lane): Promise<void> {
  const { platform, stopping } = worker;
  const inTurn = pLimit(1);
  /** The organizations that are being served, and whether each may have more to claim. */
  const served = new Map<string, { mayHaveMore: boolean }>();

  /** Reserves its slots before it resolves, so that the next claim sees them taken. */
  async function claimOnce(organizationId: string): Promise<'claimed' | 'no room' | 'nothing'> {
    const room = lane.slots.roomFor(organizationId);
    if (room === 0 || stopping.aborted) return 'no room';
    const batchSize = (versionId: string): number => lane.batchSize(versionId, room);
    const claim = await claimEpisodes(platform.tenant(organizationId), { lane: lane.name, batchSize });
    if (!claim) return 'nothing';
    // A full batch may have left episodes waiting, so other workers are told to look too.
    if (claim.episodes.length === batchSize(claim.versionId)) platform.queue.add(lane.name, organizationId);
    for (const work of lane.inSlots(claim, playClaim(worker, claim))) {
      const free = lane.slots.take(organizationId);
      // Its end may make room under a quota or an agent's concurrency.
      void work.then(free).then(() => wake(organizationId));
    }
    return 'claimed';
  }

  async function claimAll(organizationId: string, state: { mayHaveMore: boolean }): Promise<void> {
    try {
      while (state.mayHaveMore && !stopping.aborted) {
        while (lane.slots.roomFor(organizationId) === 0 && !stopping.aborted) await lane.slots.freed(stopping);
        // This is cleared before the claim, so that a `wake` during a claim that finds nothing is not lost.
        state.mayHaveMore = false;
        const outcome = await inTurn(claimOnce, organizationId);
        if (outcome !== 'nothing') state.mayHaveMore = true;
      }
    } catch (error) {
      platform.log.warn({ err: error }, 'a claim failed');
    }
    served.delete(organizationId);
  }

  function wake(organizationId: string): void {
    const known = served.get(organizationId);
    if (known) {
      known.mayHaveMore = true;
    } else {
      const state = { mayHaveMore: true };
      served.set(organizationId, state);
      worker.spawn(claimAll(organizationId, state));
    }
  }

  for await (const { id } of platform.queue.jobs(lane.name, stopping)) wake(id);
}

export function serveLanes(worker: WorkerContext): void {
  const lanes = [
    scriptedLane(worker),
    stepByStepLane('model', new Slots(worker.platform.config.modelSlots), LARGEST_CLAIM),
  ];
  if (worker.hasSandbox) lanes.push(stepByStepLane('terminal', worker.terminals, 1));
  for (const lane of lanes) worker.spawn(serve(worker, lane));
}
