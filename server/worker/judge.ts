import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { CriterionAnswer, Fault, Judging, Receipt, Rubric } from '../contracts/index.ts';
import { organizationOf } from '../platform/ids.ts';
import { opinionOf } from '../runs/index.ts';
import { askJudge, RoleFailed, type Transcript } from '../runtime/index.ts';
import { digestOf } from '../scoring/index.ts';
import { Superseded, type Attempt } from './attempt.ts';
import { roleAccess } from './role-access.ts';

/** Holds each judge to its agent's concurrency, in this worker. */
const judgeLimits = new LRUCache<string, LimitFunction>({ max: 1000 });

function limiterOf({ judge, concurrency }: Judging): LimitFunction {
  const inTurn = judgeLimits.get(judge.agentId) ?? pLimit(concurrency);
  inTurn.concurrency = concurrency;
  judgeLimits.set(judge.agentId, inTurn);
  return inTurn;
}

/** A regrade does not ask the same judge the same questions about the same steps again. */
async function earlierAnswers(attempt: Attempt, { judge }: Judging, rubric: Rubric): Promise<CriterionAnswer[]> {
  const { worker, run, episode } = attempt;
  if (!run.sourceRunId || !episode.playedIn) return [];
  const where = { runId: run.sourceRunId, ordinal: episode.ordinal };
  const tenant = worker.platform.tenant(organizationOf(run.id));
  const earlier = await tenant.db((tx) => tx.episode.findFirst({ where, select: { receipt: true } }));
  const opinion = earlier?.receipt ? opinionOf(JSON.parse(earlier.receipt) as Receipt) : null;
  if (!opinion) return [];
  const isSameJudgeAndRubric = opinion.judge.digest === judge.digest && opinion.rubricDigest === digestOf(rubric);
  return isSameJudgeAndRubric ? opinion.answers : [];
}

/** Gives the answers of the run's judge, or else why the episode is unscored. */
export async function consultJudge(
  attempt: Attempt,
  judging: Judging,
  rubric: Rubric,
  transcript: Transcript,
  signal: AbortSignal,
): Promise<CriterionAnswer[] | Fault> {
  const earlier = await earlierAnswers(attempt, judging, rubric);
  if (earlier.length > 0) return earlier;

  const { worker, run } = attempt;
  const tenant = worker.platform.tenant(organizationOf(run.id));
  const inTurn = limiterOf(judging);
  // The budget is checked and charged inside the limiter, so that a call which waited sees the cost of those before it.
  return inTurn(async () => {
    signal.throwIfAborted();
    const select = { stopReason: true, finishedAt: true };
    const now = await tenant.db((tx) => tx.run.findFirst({ where: { id: run.id }, select }));
    // No signal tells an outside agent's episode that its run has ended.
    if (!now || now.finishedAt) throw new Superseded();
    if (now.stopReason) return { cause: 'judge', message: `The judge was not asked. ${now.stopReason}` } as const;
    try {
      return await askJudge(await roleAccess(attempt, 'judge', judging.judge, signal), rubric, transcript);
    } catch (error) {
      // `Episode.provider` is about the agent's provider, and the judge's must not replace it.
      if (error instanceof RoleFailed) return { ...error.fault, provider: undefined };
      throw error;
    } finally {
      await attempt.chargeRoles();
    }
  });
}
