import type { Fault } from '../contracts/index.ts';
import { Prisma, type Run, type RunStatus, type Tx } from '../platform/database.ts';

/** So many episodes in a row must end in the same way before it is taken to be true of the whole run. */
const STREAK_THAT_STOPS = 3;

/**
 * In SQL, 1 for an episode of this run that may have a model call under way, whose usage an interruption would lose.
 * One that was played in another run can only be waiting for its judge.
 */
export function callsUnderWay({ agentSettings, userAgent, judging }: Run): Prisma.Sql {
  const modelPlays = agentSettings !== null || userAgent !== null;
  return Prisma.sql`(status = 'RUNNING' AND (${judging !== null} OR ${modelPlays} AND "playedIn" IS NULL))::int`;
}

/** Whether claims add episodes to this run. A regrade of an open-ended run has only those of its source. */
export function isOpen({ openEnded, derivation }: Pick<Run, 'openEnded' | 'derivation'>): boolean {
  return openEnded && derivation === null;
}

function finish(run: Run, status: RunStatus, stopReason: string | null): void {
  Object.assign(run, { status, stopReason, finishedAt: new Date(), sealedKey: null, sealedHeaders: null });
}

/** Ends a run at once. Whatever has no result yet is cancelled, so a late one is refused. */
export async function stopRun(
  tx: Tx,
  run: Run,
  status: 'CANCELLED' | 'STOPPED' | 'COMPLETED',
  stopReason: string | null,
): Promise<void> {
  const cancelled = await tx.$queryRaw<{ lostCalls: number }[]>`
    WITH open AS MATERIALIZED (
      SELECT ordinal, row_number() OVER ()::int AS position, ${callsUnderWay(run)} AS lost
      FROM "Episode" WHERE "runId" = ${run.id} AND status IN ('QUEUED', 'RUNNING') AND ordinal = ANY(ARRAY(
        SELECT unnest(ordinals) FROM "Lease" WHERE "runId" = ${run.id}
        UNION SELECT unnest(requeued) FROM "RunPart" WHERE "runId" = ${run.id}))
    )
    UPDATE "Episode" e SET status = 'CANCELLED', "endedAt" = now(), "tokenHash" = NULL,
      "lostCalls" = "lostCalls" + lost, sequence = ${run.sequence} + position
    FROM open WHERE e."runId" = ${run.id} AND e.ordinal = open.ordinal
    RETURNING lost AS "lostCalls"`;
  run.sequence += cancelled.length;
  run.lostCalls += cancelled.filter(({ lostCalls }) => lostCalls > 0).length;
  await tx.$executeRaw`
    UPDATE "RunPart" SET cancelled = planned - scored - unscored, running = 0, requeued = '{}' WHERE "runId" = ${run.id}`;
  await tx.lease.deleteMany({ where: { runId: run.id } });
  finish(run, status, stopReason);
}

/** Follows results in their order, with null for a scored one. Gives why the run should stop, if it should. */
export function followStreak(run: Run, faults: (Fault | null)[]): string | undefined {
  for (const fault of faults) {
    const streak = fault?.streak ?? null;
    if (streak === null) run.streakLength = 0;
    else if (streak === run.streak) run.streakLength++;
    else run.streakLength = 1;
    run.streak = streak;
    if (fault && run.streakLength >= STREAK_THAT_STOPS) {
      const reason = `${run.streakLength} episodes in a row failed in the same way. ${fault.message}`;
      if (fault.cause !== 'judge') return reason;
      // It winds down, so that the episodes which wait for the judge keep their play for a retry.
      run.stopReason ??= reason;
    }
  }
  return undefined;
}

/** Ends the run if nothing is left to play, if it has wound down, or if `reasonToStop` is given. */
export async function settleRun(tx: Tx, run: Run, reasonToStop?: string): Promise<void> {
  if (run.finishedAt) return;
  const [counts] = await tx.$queryRaw<{ open: number; running: number; cancelled: number; unscored: number }[]>`
    SELECT sum(planned - scored - unscored - cancelled)::int AS open, sum(running)::int AS running,
      sum(cancelled)::int AS cancelled, sum(unscored)::int AS unscored
    FROM "RunPart" WHERE "runId" = ${run.id}`;
  if (counts?.open === 0 && !isOpen(run)) {
    const isLeftUnjudged = run.stopReason !== null && run.judging !== null && counts.unscored > 0;
    if (isLeftUnjudged) finish(run, 'STOPPED', run.stopReason);
    else if (counts.cancelled === 0) finish(run, 'COMPLETED', null);
    else finish(run, 'STOPPED', 'The run that it regrades ended before all of its episodes had been played.');
  } else if (reasonToStop) {
    await stopRun(tx, run, 'STOPPED', reasonToStop);
  } else if (run.stopReason && counts?.running === 0) {
    await stopRun(tx, run, 'STOPPED', run.stopReason);
  }
}
