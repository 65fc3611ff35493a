import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { organizationOf } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { answer } from '../platform/questions.ts';
import type { Job, QueueName } from '../platform/queue.ts';
import { announceRun, deliver } from '../reports/index.ts';
import { RUN_ENDED_CHANNEL, type Question } from '../runs/index.ts';
import { sandboxProblem } from '../runtime/index.ts';
import { certify } from './certify.ts';
import { createWorkerContext, type WorkerContext } from './context.ts';
import { addGateway } from './gateway.ts';
import { inspect } from './inspect.ts';
import { serveLanes } from './lanes.ts';
import { actForOutsider, claimForOutsider } from './outside-agents.ts';
import { Slots } from './slots.ts';
import { createSweeper } from './sweeper.ts';

const SWEEP_MS = 2000;
const SHUTDOWN_GRACE_MS = 3000;

export interface RunningWorker {
  addRoutes(app: FastifyInstance): void;
  /** Takes nothing new, gives its episodes a moment to end, and hands the rest back. */
  stop(): Promise<void>;
}

function answerQuestion(worker: WorkerContext, terminals: Slots, question: Question): Promise<unknown> {
  if (question.type === 'claim') return claimForOutsider(worker, terminals, question.runId);
  return question.type === 'inspect' ? inspect(worker, question) : actForOutsider(worker, question);
}

function serveJobs(worker: WorkerContext, terminals: Slots, stopping: AbortSignal): void {
  const { platform, outbound } = worker;
  const handlers: Record<
    Exclude<QueueName, 'scripted' | 'model' | 'terminal'>,
    { slots: number; handle(job: Job): Promise<void> }
  > = {
    certify: { slots: 2, handle: ({ id }) => certify(worker, id) },
    announce: { slots: 2, handle: ({ id }) => announceRun(platform.tenant(organizationOf(id)), id) },
    deliver: { slots: 50, handle: ({ id }) => deliver(platform.tenant(organizationOf(id)), id, outbound.fetch) },
    question: {
      slots: 200,
      handle: ({ body }) => answer(platform, body, (question: Question) => answerQuestion(worker, terminals, question)),
    },
  };
  async function serve(name: keyof typeof handlers): Promise<void> {
    const slots = new Slots(handlers[name].slots);
    for await (const job of platform.queue.jobs(name, stopping)) {
      worker.spawn(slots.use(() => handlers[name].handle(job)));
      await slots.someFree();
    }
  }
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) worker.spawn(serve(name));
}

async function repeat(
  platform: Platform,
  ms: number,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    await work().catch((error: unknown) => platform.log.warn({ err: error }, 'upkeep failed'));
    await sleep(ms, undefined, { signal }).catch(() => {});
  }
}

export async function startWorker(platform: Platform, gatewayUrl: string): Promise<RunningWorker> {
  const { system, config } = platform;
  const self = { id: randomUUID(), sandboxProblem: await sandboxProblem() };
  const worker = createWorkerContext(platform, gatewayUrl, self.sandboxProblem === null);
  // Fails at once on a wrong GATEWRIGHT_SECRET.
  await worker.signingKey();

  async function heartbeat(): Promise<void> {
    await worker.holds.renew();
    const seenAt = new Date();
    await system.worker.upsert({ where: { id: self.id }, create: { ...self, seenAt }, update: { seenAt } });
  }
  await system.worker.deleteMany({ where: { seenAt: { lt: new Date(Date.now() - 10 * config.leaseMs) } } });
  await heartbeat();

  const stopping = new AbortController();
  const stopped = new AbortController();
  const terminals = new Slots(config.terminalSlots);
  const stopListening = platform.bus.listen(RUN_ENDED_CHANNEL, (runId) => worker.holds.abort(runId));
  const beating = repeat(platform, config.leaseMs / 4, stopped.signal, heartbeat);
  worker.spawn(repeat(platform, SWEEP_MS, stopping.signal, createSweeper(worker)));
  serveLanes(worker, terminals, stopping.signal);
  serveJobs(worker, terminals, stopping.signal);

  return {
    addRoutes: (app) => addGateway(app, worker),
    async stop() {
      const patience = (): Promise<unknown> =>
        Promise.race([worker.idle(), sleep(SHUTDOWN_GRACE_MS, undefined, { ref: false })]);
      stopping.abort();
      await patience();
      worker.holds.abort();
      await patience();
      stopped.abort();
      stopListening();
      await beating;
      await Promise.allSettled([
        system.worker.deleteMany({ where: { id: self.id } }),
        worker.runtime.close(),
        worker.outbound.close(),
      ]);
    },
  };
}
