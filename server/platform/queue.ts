import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job as BullJob, JobsOptions } from 'bullmq';
import type { Logger } from 'pino';

/** Each queue, and what its jobs name. */
export type QueueName =
  | 'scripted' // an organization with episodes waiting in that lane
  | 'model'
  | 'terminal'
  | 'certify' // a publication
  | 'announce' // a run that has ended
  | 'deliver' // a webhook delivery
  | 'question'; // a caller who waits for a worker's answer

export interface Job {
  id: string;
  body: string;
}

interface Connected {
  on(event: 'error', listener: (error: Error) => void): this;
  close(force?: boolean): Promise<void>;
}

/** The part of BullMQ's Queue and Worker that is used, whose own types differ with the backend. */
export interface QueueDriver {
  queue(name: string): Connected & { add(name: string, data: string, options: JobsOptions): Promise<unknown> };
  worker(
    name: string,
    options: typeof WORKER_OPTIONS,
  ): Connected & {
    getNextJob(token: string): Promise<BullJob<string> | undefined>;
    startStalledCheckTimer(): Promise<void>;
  };
}

/** The database says what is to be done, and the sweeper adds again whatever a queue has lost. */
export interface Queue {
  /** Adds a job, unless one with this id is waiting. Call it after the commit. */
  add(name: QueueName, id: string, body?: string): void;
  /** The jobs of a queue, each taken only when the reader asks for it. It ends when `signal` does. */
  jobs(name: QueueName, signal: AbortSignal): AsyncGenerator<Job>;
  close(): Promise<void>;
}

// A job is completed as soon as it is taken, so one that stays active was taken by a process that died.
const WORKER_OPTIONS = { lockDuration: 2000, stalledInterval: 2000, maxStalledCount: 1000, drainDelay: 2 };

// Once its worker is closing, BullMQ's PostgreSQL backend never settles a query, and a shutdown would wait for it.
function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    signal.addEventListener('abort', giveUp);
    work.finally(() => signal.removeEventListener('abort', giveUp)).then(resolve, reject);
  });
}

export function createQueue(driver: QueueDriver, log: Logger): Queue {
  const queues = new Map<QueueName, ReturnType<QueueDriver['queue']>>();
  const addedThisTurn = new Set<string>();
  const report = (error: unknown): void => log.warn({ err: error }, 'queue error');

  return {
    add(name, id, body = '') {
      // Episodes that are committed together each ask for the same job.
      const key = `${name} ${id}`;
      if (addedThisTurn.has(key)) return;
      addedThisTurn.add(key);
      setImmediate(() => addedThisTurn.delete(key));

      let queue = queues.get(name);
      if (!queue) {
        queue = driver.queue(name);
        queue.on('error', report);
        queues.set(name, queue);
      }
      queue.add(name, body, { jobId: id, removeOnComplete: true, removeOnFail: true }).catch(report);
    },

    async *jobs(name, signal) {
      const worker = driver.worker(name, WORKER_OPTIONS).on('error', report);
      const token = randomUUID();
      const closed = new Promise<undefined>((resolve) =>
        signal.addEventListener('abort', () => void worker.close(true).then(() => resolve(undefined), report)),
      );
      async function take(): Promise<Job | undefined> {
        const job = await worker.getNextJob(token);
        if (!job?.id) return undefined;
        await job.moveToCompleted(null, token, false);
        return { id: job.id, body: job.data };
      }
      worker.startStalledCheckTimer().catch(report);
      while (!signal.aborted) {
        try {
          const job = await unlessAborted(take(), signal);
          if (job) yield job;
        } catch (error) {
          if (signal.aborted) break;
          report(error);
          await sleep(500);
        }
      }
      await closed;
    },

    async close() {
      await Promise.all([...queues.values()].map((queue) => queue.close()));
    },
  };
}
