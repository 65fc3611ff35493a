import { setTimeout as sleep } from 'node:timers/promises';
import { caveatsOf, isImported, type EpisodeEvent, type Fault, type Judgement } from '../contracts/index.ts';
import { marksOf, payloadOf, type EpisodeResult } from '../runs/index.ts';
import { RoleFailed, verifierFault, type Session } from '../runtime/index.ts';
import { signReceipt, tallyOf } from '../scoring/index.ts';
import { Superseded, type Attempt } from './attempt.ts';
import { grade } from './grade.ts';

// An episode that takes its worker down must not go round for ever.
const MOST_FAILURES = 12;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;

/** How an episode came out. Without `events`, it has those that are stored. */
export interface Outcome {
  judgement: Judgement;
  events?: readonly EpisodeEvent[];
  /** Given by a driver that has hashed the steps already. */
  stepsHash?: string;
}

/** Where an episode's calls come from. It takes what calls it has, and gives null if they do not end the episode. */
export type Player = (attempt: Attempt) => Promise<Outcome | null>;

export const unscored = (fault: Fault): Outcome => ({ judgement: { verdict: null, fault } });

const GIVEN_UP = unscored({
  cause: 'platform',
  message: `Workers failed ${MOST_FAILURES} times while they held this episode. Their logs have the cause.`,
});

/** Runs the verifier of a session that has ended. */
export async function outcomeOfSession(attempt: Attempt, session: Session): Promise<Outcome> {
  return { judgement: await session.judge(attempt.preview), events: session.events };
}

/** A failure of the pack, or of the user's model, leaves the episode unscored. Any other is thrown on. */
function outcomeOfFailure(error: unknown): Outcome {
  return error instanceof RoleFailed ? unscored(error.fault) : { judgement: verifierFault(error) };
}

async function signedResult(attempt: Attempt, outcome: Outcome, signal: AbortSignal): Promise<EpisodeResult> {
  const { worker, run, pack, episode } = attempt;
  const { judgement, stepsHash, events = attempt.events } = outcome;
  const { verdict } = judgement;
  // The judge's time is not the agent's.
  const endedAt = new Date();
  const { score, fault, rubric, opinion } = await grade(attempt, judgement, events, signal);
  const payload = payloadOf({ run, pack, episode, endedAt, events, stepsHash, judgement, score, opinion });
  const isImport = isImported(pack.manifest);
  return {
    receipt: isImport ? { payload } : signReceipt(payload, await worker.signingKey()),
    marks: marksOf(pack.manifest, payload),
    // Caveats are about Gatewright's own calls of a model.
    caveats: isImport ? [] : caveatsOf(attempt.turns),
    tally: tallyOf(pack.manifest, score, verdict, rubric),
    // A regrade shares the workspace of the episode that was played.
    workspace: episode.playedIn ? undefined : judgement.workspace,
    fault,
  };
}

/** The life of every episode: play and judge, then score, sign and store. Says whether it now has its result. */
export async function advance(
  attempt: Attempt,
  player: Player,
  signal = new AbortController().signal,
): Promise<boolean> {
  const outcome = attempt.episode.failures < MOST_FAILURES ? await player(attempt).catch(outcomeOfFailure) : GIVEN_UP;
  // A world that was interrupted has judged nothing.
  signal.throwIfAborted();
  if (!outcome) return false;
  await attempt.finish(await signedResult(attempt, outcome, signal), outcome.events ?? attempt.events);
  return true;
}

/**
 * Puts an episode back in line unless `advancing` gives it a result. After a failure it first waits, longer each time.
 * Gives false when it has done neither, which leaves the episode to its lease.
 */
export async function settle(attempt: Attempt, advancing: Promise<boolean>, signal: AbortSignal): Promise<boolean> {
  const { platform, stopping } = attempt.worker;
  try {
    if (!(await advancing)) await attempt.handBack('unfinished');
    return true;
  } catch (error) {
    if (error instanceof Superseded || signal.aborted) return false;
    platform.log.error({ err: error }, 'an episode failed');
  }
  const pauseMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** attempt.episode.failures);
  await sleep(pauseMs, undefined, { signal: stopping }).catch(() => {});
  return attempt.handBack('failed').then(
    () => true,
    () => false,
  );
}
