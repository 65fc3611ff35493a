import { once } from 'node:events';
import pLimit from 'p-limit';
import type { Step } from '../contracts/index.ts';
import type { Episode, Lease } from '../platform/database.ts';
import { hashToken, newToken, organizationOf } from '../platform/ids.ts';
import { answer, ask } from '../platform/questions.ts';
import { notFound, Refusal } from '../platform/refusal.ts';
import {
  claimEpisodes,
  episodeId,
  handOver,
  loadTurns,
  parseEpisodeId,
  SLOW,
  type Claim,
  type EpisodeAction,
  type Handover,
} from '../runs/index.ts';
import { PackFault, type Session } from '../runtime/index.ts';
import type { WorkerContext } from './context.ts';
import { EpisodeLog, Superseded, unscored } from './episode-log.ts';
import { attempt, openLogs, withSession } from './play.ts';
import type { Slots } from './slots.ts';

const leaseChannel = (leaseId: string): string => `lease-${leaseId}`;
const ended = (): Refusal => new Refusal('ALREADY_FINISHED', 'This episode has ended.');

/** Takes one action in an open session, and stores what came of it. `done` says that the episode has its result. */
async function apply(
  log: EpisodeLog,
  session: Session,
  action: EpisodeAction,
  deadline: Date | null,
): Promise<{ step: Step | null; done: boolean }> {
  let step: Step | null = null;
  if (deadline && deadline <= new Date()) await session.end('time_limit');
  else if (action.type === 'call') step = session.ended ? null : await session.call(action.tool, action.arguments);
  else if (action.providerFault && !session.ended) {
    await log.end(unscored('provider', action.providerFault));
    return { step, done: true };
  } else await session.end(action.reason);

  await log.catchUp(session);
  if (session.ended) await log.end(await log.judge(session));
  return { step, done: session.ended };
}

/** Only this worker has the workspace, so it stays, and takes the actions that other workers pass on. */
async function keepWorkspace(
  worker: WorkerContext,
  claim: Claim,
  log: EpisodeLog,
  session: Session,
  deadline: Date,
  signal: AbortSignal,
): Promise<boolean> {
  const inTurn = pLimit(1);
  const over = new EventTarget();
  let done = false;
  const act = async (action: EpisodeAction): Promise<Step | null> => {
    if (done) return null;
    try {
      const outcome = await apply(log, session, action, deadline);
      done = outcome.done;
      if (done) over.dispatchEvent(new Event('over'));
      return outcome.step;
    } catch (error) {
      over.dispatchEvent(new Event('over'));
      throw error instanceof Superseded || signal.aborted ? ended() : error;
    }
  };
  const stopListening = worker.platform.bus.listen(leaseChannel(claim.leaseId), (envelope) =>
    worker.spawn(answer(worker.platform, envelope, (action: EpisodeAction) => inTurn(act, action))),
  );
  await once(over, 'over', { signal }).finally(stopListening);
  return done;
}

/** Claims an episode, and gives what its agent needs as soon as it is ready. Null when there is none to be had. */
export async function claimForOutsider(
  worker: WorkerContext,
  terminals: Slots,
  runId: string,
): Promise<Handover | null> {
  const tenant = worker.platform.tenant(organizationOf(runId));
  const parts = await tenant.db((tx) => tx.runPart.findMany({ where: { runId }, select: { versionId: true } }));
  const packs = await Promise.all(parts.map(({ versionId }) => worker.pack(versionId)));
  const isTerminal = (versionId: string): boolean =>
    packs.some(({ id, manifest }) => id === versionId && manifest.sandboxProvider === 'isolated');
  const accepts = (versionId: string): boolean => !isTerminal(versionId) || (worker.hasSandbox && terminals.free > 0);
  const claim = await claimEpisodes(tenant, { lane: 'external', runId, accepts, most: () => 1 });
  if (!claim) return null;

  const keepsWorkspace = isTerminal(claim.versionId);
  return new Promise((resolve) => {
    const open = async (log: EpisodeLog, session: Session, signal: AbortSignal): Promise<boolean> => {
      const id = episodeId(runId, log.episode.ordinal);
      const token = `${newToken('gwe1')}.${id}`;
      const deadline = new Date(Date.now() + log.pack.manifest.limits.seconds * 1000);
      if (!(await handOver(claim, log.episode.ordinal, { tokenHash: hashToken(token), deadline, keepsWorkspace })))
        return false;
      resolve({ episodeId: id, instruction: session.instruction, mcpUrl: `${worker.gatewayUrl}/mcp`, token });
      return !keepsWorkspace || keepWorkspace(worker, claim, log, session, deadline, signal);
    };
    const hold = (): Promise<void> =>
      worker.holds.hold(claim, async (signal) => {
        const [log] = await openLogs(worker, claim);
        return (
          log !== undefined &&
          attempt(worker, log, signal, () => withSession(worker, log, signal, (session) => open(log, session, signal)))
        );
      });
    worker.spawn((keepsWorkspace ? terminals.use(hold) : hold()).finally(() => resolve(null)));
  });
}

/** The running episode that a token is for. */
export async function episodeOfToken(
  { platform }: WorkerContext,
  token: string,
): Promise<{ id: string; versionId: string } | null> {
  const id = /^\w+\.(episode_\w+_\d{1,9})$/.exec(token)?.[1];
  if (!id) return null;
  const where = { ...parseEpisodeId(id), status: 'RUNNING', tokenHash: hashToken(token) } as const;
  const episode = await platform
    .tenant(organizationOf(id))
    .db((tx) => tx.episode.findFirst({ where, select: { versionId: true } }));
  return episode && { id, versionId: episode.versionId };
}

async function forward({ platform }: WorkerContext, lease: Lease, action: EpisodeAction): Promise<Step | null> {
  const lost = new AbortController();
  let absences = 0;
  // A lease also ends with its result, just before the answer comes, so one absence is not yet a loss.
  const watch = setInterval(() => {
    platform.system.lease.count({ where: { id: lease.id } }).then(
      (count) => count === 0 && ++absences > 1 && lost.abort(),
      () => {},
    );
  }, 1000);
  try {
    return await ask(platform, action, { ...SLOW, channel: leaseChannel(lease.id), signal: lost.signal });
  } finally {
    clearInterval(watch);
  }
}

async function replayAndApply(
  worker: WorkerContext,
  log: EpisodeLog,
  action: EpisodeAction,
  deadline: Date | null,
): Promise<Step | null> {
  try {
    return (await withSession(worker, log, null, (session) => apply(log, session, action, deadline))).step;
  } catch (error) {
    if (!(error instanceof PackFault)) throw error;
    await log.end(unscored('verifier', error.message));
    return null;
  }
}

/** Takes an outside agent's action, on any worker. Gives the step of a call, or null when the episode ended without it. */
export async function actForOutsider(worker: WorkerContext, action: EpisodeAction): Promise<Step | null> {
  const where = parseEpisodeId(action.episodeId);
  const state = await worker.platform.tenant(organizationOf(where.runId)).db(async (tx) => {
    const episode: Episode | null = await tx.episode.findFirst({ where });
    if (!episode) throw notFound('episode');
    const lease =
      episode.status === 'RUNNING' ? await tx.lease.findFirst({ where: { id: episode.leaseId ?? '' } }) : null;
    if (!lease) return null;
    const run = await tx.run.findFirstOrThrow({
      where: { id: where.runId },
      select: { id: true, agentLabel: true, agentDigest: true },
    });
    const turns = lease.expiresAt ? undefined : await loadTurns(tx, run.id, [where.ordinal]);
    return { episode, lease, run, turns: turns?.get(where.ordinal) };
  });
  if (!state) return null;
  const { episode, lease, run, turns } = state;
  if (!turns) return forward(worker, lease, action);

  const log = new EpisodeLog(worker, run, await worker.pack(episode.versionId), episode, turns);
  const stepsBefore = log.steps.length;
  return replayAndApply(worker, log, action, lease.deadline).catch((error: unknown) => {
    if (!(error instanceof Superseded)) throw error;
    // Its own step was stored, and another writer then stored the result first.
    if (log.steps.length > stepsBefore) return log.steps[stepsBefore] ?? null;
    return actForOutsider(worker, action);
  });
}
