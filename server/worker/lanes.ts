import { LRUCache } from 'lru-cache';
import type { QueueName } from '../platform/queue.ts';
import { claimEpisodes, type Claim } from '../runs/index.ts';
import type { WorkerContext } from './context.ts';
import { openLogs, playBatch, playStepByStep } from './play.ts';
import { Slots } from './slots.ts';

// A batch is sized to take about this long, which is how long another organization may have to wait for its slot.
const BATCH_MS = 500;
const FIRST_BATCH = 10;
const LARGEST_BATCH = 400;
const LARGEST_CLAIM = 100;

interface Lane {
  name: Extract<QueueName, 'scripted' | 'model' | 'terminal'>;
  slots: Slots;
  most(versionId: string): number;
  /** Takes its slots before it first waits. */
  play(claim: Claim): Promise<void>;
}

function scriptedLane(worker: WorkerContext): Lane {
  // More batches than threads, so that a thread has the next one to play while the last is stored.
  const slots = new Slots(worker.platform.config.threads + 2);
  const sizes = new LRUCache<string, number>({ max: 1000 });
  return {
    name: 'scripted',
    slots,
    most: (versionId) => sizes.get(versionId) ?? FIRST_BATCH,
    play: (claim) =>
      slots.use(async () => {
        const startedAt = performance.now();
        await worker.holds.hold(claim, (signal) => playBatch(worker, claim, signal));
        const count = claim.episodes.length;
        const fitting = Math.ceil((count * BATCH_MS) / (performance.now() - startedAt));
        sizes.set(claim.versionId, Math.min(LARGEST_BATCH, Math.max(FIRST_BATCH, Math.min(fitting, 4 * count))));
        worker.platform.queue.add('scripted', claim.tenant.organizationId);
      }),
  };
}

function stepByStepLane(worker: WorkerContext, name: 'model' | 'terminal', slots: Slots, largestClaim: number): Lane {
  return {
    name,
    slots,
    most: () => Math.min(largestClaim, slots.free),
    play: (claim) =>
      worker.holds.hold(claim, async (signal) => {
        const logs = openLogs(worker, claim);
        const ended = await Promise.allSettled(
          claim.episodes.map((_episode, position) =>
            slots.use(async () => {
              const log = (await logs)[position];
              const done = log !== undefined && (await playStepByStep(worker, claim, log, signal));
              // Its end may have made room under a quota or an agent's concurrency.
              worker.platform.queue.add(name, claim.tenant.organizationId);
              return done;
            }),
          ),
        );
        await logs;
        return ended.every((outcome) => outcome.status === 'fulfilled' && outcome.value);
      }),
  };
}

/** Each job names an organization, which gets one claim and then goes to the back of the queue. */
async function serve(worker: WorkerContext, lane: Lane, stopping: AbortSignal): Promise<void> {
  const { platform } = worker;
  for await (const { id: organizationId } of platform.queue.jobs(lane.name, stopping)) {
    try {
      const claim = await claimEpisodes(platform.tenant(organizationId), { lane: lane.name, most: lane.most });
      if (!claim) continue;
      worker.spawn(lane.play(claim));
      platform.queue.add(lane.name, organizationId);
    } catch (error) {
      platform.log.warn({ err: error }, 'a claim failed');
    }
    await lane.slots.someFree();
  }
}

export function serveLanes(worker: WorkerContext, terminals: Slots, stopping: AbortSignal): void {
  const lanes = [
    scriptedLane(worker),
    stepByStepLane(worker, 'model', new Slots(worker.platform.config.modelSlots), LARGEST_CLAIM),
  ];
  if (worker.hasSandbox) lanes.push(stepByStepLane(worker, 'terminal', terminals, 1));
  for (const lane of lanes) worker.spawn(serve(worker, lane, stopping));
}
