import { LRUCache } from 'lru-cache';
import type { Step } from '../../contracts/index.ts';
import type { Episode, Lease } from '../../platform/database.ts';
import { hashToken, organizationOf } from '../../platform/ids.ts';
import { askWorker } from '../../platform/questions.ts';
import { loadTurns, parseEpisodeId, SLOW, type OutsideAction } from '../../runs/index.ts';
import { Attempt, Superseded } from '../attempt.ts';
import type { WorkerContext } from '../context.ts';
import { inGroups } from '../groups.ts';
import { storedAnswerTo } from './repeats.ts';
import { Visit } from './visit.ts';

const KEPT_BYTES = 256 * 1024 * 1024;
const EMPTY_VISIT_BYTES = 32 * 1024;
const MOST_ARRIVALS = 500;
const IDLE_MS = 10 * 60_000;
/** Agents list their tools again after `finish`, and send it again when its answer is lost. */
const TOKEN_AFTER_END_MS = 10 * 60_000;

export const leaseChannel = (leaseId: string): string => `lease-${leaseId}`;

/** Who holds a token. */
export interface Visitor {
  episodeId: string;
  attempt: number;
  versionId: string;
}

interface Kept {
  visit: Visit;
  tokenHash: string | null;
  bytes: number;
}

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** Takes outside agents' actions, on any worker. A world stays at hand, and is replayed only when it is not. */
export class Visits {
  readonly #kept = new LRUCache<string, Kept>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ bytes }) => Math.min(bytes, KEPT_BYTES),
    ttl: IDLE_MS,
    ttlAutopurge: true,
    noDisposeOnSet: true,
    dispose: ({ visit }) => void visit.close(),
  });

  /**
   * Says of each lease whether it was marked. It skips locked leases, because waiting for one while it holds others
   * could deadlock with a run's end. `#noteArrival` then marks a skipped lease by itself.
   */
  readonly #markReached = inGroups(MOST_ARRIVALS, async (organizationId, ids: string[]) => {
    const marked = await this.worker.platform.tenant(organizationId).db(
      (tx) => tx.$queryRaw<{ id: string }[]>`
        UPDATE "Lease" SET reached = true
        WHERE id IN (SELECT id FROM "Lease" WHERE id = ANY(${ids}::text[]) FOR UPDATE SKIP LOCKED) RETURNING id`,
    );
    return ids.map((id) => marked.some((lease) => lease.id === id));
  });

  constructor(private readonly worker: WorkerContext) {}

  keep(episodeId: string, visit: Visit, tokenHash: string | null): void {
    this.#kept.delete(episodeId);
    this.#kept.set(episodeId, { visit, tokenHash, bytes: EMPTY_VISIT_BYTES + sizeOf(visit.attempt.events) });
    void visit.over.then(() => {
      // A newer visit to the same episode may have replaced this one.
      if (this.#kept.peek(episodeId)?.visit === visit) this.#kept.delete(episodeId);
    });
  }

  /** The attempt at an episode, if that was still running after its last action here. */
  attemptAtHand(episodeId: string): Attempt | undefined {
    const visit = this.#kept.peek(episodeId)?.visit;
    return visit?.isOver === false ? visit.attempt : undefined;
  }

  forgetRun(runId: string): void {
    for (const { visit } of [...this.#kept.values()]) if (visit.attempt.run.id === runId) void visit.close();
  }

  /** Finds a token's episode, and notes that its agent has come. */
  async admit(token: string): Promise<Visitor | null> {
    const episodeId = /^\w+\.(episode_\w+_(?:0|[1-9]\d{0,8}))$/.exec(token)?.[1];
    if (!episodeId) return null;
    const tokenHash = hashToken(token);
    const kept = this.#kept.peek(episodeId);
    if (kept?.tokenHash === tokenHash) {
      const { attempt, lease } = kept.visit;
      await this.#noteArrival(lease);
      return { episodeId, attempt: attempt.episode.attempt, versionId: attempt.pack.id };
    }

    const found = await this.#load(episodeId);
    if (found?.episode.tokenHash !== tokenHash) return null;
    const { attempt, versionId, endedAt } = found.episode;
    if (endedAt && Date.now() - endedAt.getTime() > TOKEN_AFTER_END_MS) return null;
    if (found.lease) await this.#noteArrival(found.lease);
    return { episodeId, attempt, versionId };
  }

  /** Gives the step of a call, or null when the episode ended without it. */
  async act(action: OutsideAction): Promise<Step | null> {
    for (;;) {
      try {
        return await this.#actOnce(action);
      } catch (error) {
        if (!(error instanceof Superseded)) throw error;
      }
    }
  }

  async #actOnce(action: OutsideAction): Promise<Step | null> {
    const { worker } = this;
    const { episodeId } = action;
    const isFor = (attempt: number): boolean => action.type === 'deadline' || action.attempt === attempt;
    const atHand = (): Visit | undefined => {
      const visit = this.#kept.get(episodeId)?.visit;
      return visit && !visit.isOver && isFor(visit.attempt.episode.attempt) ? visit : undefined;
    };
    const known = atHand();
    if (known) return this.#take(known, action);

    const found = await this.#load(episodeId);
    if (!found || !isFor(found.episode.attempt)) return null;
    const { episode, lease } = found;
    // A lease that expires is held by the one worker that has the episode's workspace.
    if (lease?.expiresAt) return this.#forward(lease, action);

    const [turns = []] = await worker.platform.tenant(episode.organizationId).db((tx) => loadTurns(tx, [episode]));
    if (!lease) {
      // The episode is not running, so only a call that is being sent again can get an answer.
      if (action.type !== 'call') return null;
      return storedAnswerTo(action.request, turns, true) ?? null;
    }
    const attempt = new Attempt(worker, episode.run, await worker.pack(episode.versionId), episode, turns);
    // Another call may have opened a visit while this one was reading.
    const opened = atHand();
    const visit = opened ?? new Visit(attempt, lease, attempt.events.length > 0);
    if (!opened) this.keep(episodeId, visit, episode.tokenHash);
    return this.#take(visit, action);
  }

  async #take(visit: Visit, action: OutsideAction): Promise<Step | null> {
    const step = await visit.take(action);
    const kept = this.#kept.peek(action.episodeId);
    if (kept?.visit === visit) this.#kept.set(action.episodeId, { ...kept, bytes: kept.bytes + sizeOf(step) });
    return step;
  }

  #load(episodeId: string): Promise<{
    episode: Omit<Episode, 'receipt' | 'workspace'> & { run: Attempt['run'] };
    lease: Lease | null;
  } | null> {
    return this.worker.platform.tenant(organizationOf(episodeId)).db(async (tx) => {
      const episode = await tx.episode.findFirst({
        where: parseEpisodeId(episodeId),
        omit: { receipt: true, workspace: true },
        include: {
          run: {
            select: {
              id: true,
              agentLabel: true,
              agentDigest: true,
              userAgent: true,
              judging: true,
              sourceRunId: true,
            },
          },
        },
      });
      if (!episode) return null;
      const lease =
        episode.status === 'RUNNING' ? await tx.lease.findFirst({ where: { id: episode.leaseId ?? '' } }) : null;
      return { episode, lease };
    });
  }

  async #noteArrival(lease: Lease): Promise<void> {
    if (lease.reached) return;
    if (!(await this.#markReached(lease.organizationId, lease.id))) {
      const tenant = this.worker.platform.tenant(lease.organizationId);
      await tenant.db((tx) => tx.lease.updateMany({ where: { id: lease.id }, data: { reached: true } }));
    }
    lease.reached = true;
  }

  /** Passes an action to the worker that holds the lease. Rejects with Superseded if the lease ends first. */
  async #forward(lease: Lease, action: OutsideAction): Promise<Step | null> {
    const { platform } = this.worker;
    const gone = new AbortController();
    const watch = setInterval(() => {
      platform.system.lease.count({ where: { id: lease.id } }).then(
        (count) => {
          if (count === 0) gone.abort();
        },
        () => {},
      );
    }, 1000);
    try {
      const options = { ...SLOW, channel: leaseChannel(lease.id), signal: gone.signal };
      return await askWorker(platform.tenant(lease.organizationId), action, options);
    } catch (error) {
      // Whatever the holder stored before it let go is in the database.
      throw gone.signal.aborted ? new Superseded() : error;
    } finally {
      clearInterval(watch);
    }
  }
}
