import type { Fault, Finding, StoredResult, WorkspaceChange } from '../contracts/index.ts';
import { Prisma, type Lane, type Run, type Tx } from '../platform/database.ts';
import type { Tenant } from '../platform/platform.ts';
import { addTallies, type Tally } from '../scoring/index.ts';
import { chargeCalls } from './charges/charges.ts';
import type { ChargedCall } from './charges/monthly-spending.ts';
import { dropIdleLeases, offerWork, requeue } from './leases.ts';
import type { Mark } from './episodes/marks.ts';
import { countRewards } from './open/reward-curves.ts';
import { changeRun } from './run-change.ts';
import { followStreak, isOpen, settleRun } from './run-ending.ts';
import { isScripted } from './run.service.ts';
import { spendingSums, usageSums, type Spending } from './spending.ts';
import { turnColumns, type NewTurn } from './episodes/steps.ts';

export interface EpisodeResult {
  receipt: StoredResult;
  marks: Mark[];
  caveats: string[];
  tally: Tally;
  workspace?: WorkspaceChange[];
  fault: Fault | null;
}

/** It is stored only if the episode is still running, under this attempt, with this many steps. */
export interface EpisodeWrite {
  ordinal: number;
  attempt: number;
  stepCount: number;
  turn?: NewTurn;
  /** What the user's model and the judge have used since the last write. */
  roleCalls?: ChargedCall[];
  findings?: Finding[];
  result?: EpisodeResult;
  /** Puts the episode back in line. Only so many attempts may fail. */
  handBack?: 'unfinished' | 'failed';
}

/** Writes to one run that go into one transaction. A worker has one such commit under way for a run at a time. */
export interface Commit {
  workerId: string;
  /** Different for each of the worker's commits, and the same when one is sent again. */
  number: number;
  writes: EpisodeWrite[];
}

export interface Committed {
  /** The places of the writes that were out of date. */
  refused: number[];
  /** The run's budget is spent, or a cap is reached, so no further model call may start. */
  isWindingDown: boolean;
}

type LastCommits = Record<string, { number: number; refused: number[] } | undefined>;
type Accepted = Spending & {
  index: number;
  versionId: string;
  level: number;
  seed: number;
  leaseId: string;
  playedIn: string | null;
  caveats: string[];
};
type Ended = Accepted & Pick<EpisodeResult, 'tally' | 'receipt' | 'fault'>;

function rowOf({ result, turn, handBack, roleCalls, ...write }: EpisodeWrite, run: Run): object {
  return {
    ...write,
    turns: turn ? 1 : 0,
    ...turn?.usage,
    userSpending: roleCalls && usageSums(roleCalls.filter(({ role }) => role === 'user')),
    judgeSpending: roleCalls && usageSums(roleCalls.filter(({ role }) => role === 'judge')),
    failures: Number(handBack === 'failed'),
    provider: result?.fault?.provider ?? turn?.provider,
    ...(result && {
      status: result.receipt.payload.total === null ? 'UNSCORED' : 'SCORED',
      sequence: ++run.sequence,
      endedAt: result.receipt.payload.episode.endedAt,
      marks: result.marks,
      caveats: result.caveats,
      workspace: result.workspace,
    }),
  };
}

/**
 * For SQL: picks the text at the row's `index`, or null if it is empty. The texts travel as one parameter, joined
 * by line breaks, so none may hold one. If they went inside the rows' JSON, PostgreSQL would parse each of them twice,
 * which doubles the statement's time.
 */
const textAtIndex = (texts: string[]): Prisma.Sql =>
  Prisma.sql`(SELECT string_to_array(${texts.join('\n')}::text, chr(10), ''))[index + 1]`;

// One statement in SQL, because this is where a worker spends its time in the database.
function updateEpisodes(tx: Tx, run: Run, writes: EpisodeWrite[]): Promise<Accepted[]> {
  const turns = writes.map(({ turn }) => turn && turnColumns(turn));
  const rows = writes.map((write, index) => ({ index, steps: turns[index]?.stepCount ?? 0, ...rowOf(write, run) }));
  const contents = turns.map((turn) => turn?.content ?? '');
  const sketches = turns.map((turn) => turn?.sketch.toString('hex') ?? '');
  const receipts = writes.map(({ result }) => (result ? JSON.stringify(result.receipt) : ''));
  return tx.$queryRaw<Accepted[]>`
    WITH accepted AS (
      UPDATE "Episode" e SET
        "turnCount" = e."turnCount" + w.turns,
        "stepCount" = e."stepCount" + w.steps,
        failures = e.failures + w.failures,
        "inputTokens" = coalesce(e."inputTokens" + w."inputTokens", e."inputTokens", w."inputTokens"),
        "outputTokens" = coalesce(e."outputTokens" + w."outputTokens", e."outputTokens", w."outputTokens"),
        "costUsd" = coalesce(e."costUsd" + w."costUsd", e."costUsd", w."costUsd"),
        "userSpending" = coalesce(add_arrays(e."userSpending", w."userSpending"), e."userSpending"),
        "judgeSpending" = coalesce(add_arrays(e."judgeSpending", w."judgeSpending"), e."judgeSpending"),
        provider = coalesce(w.provider, e.provider),
        findings = coalesce(w.findings, e.findings),
        status = coalesce(w.status, e.status),
        sequence = coalesce(w.sequence, e.sequence),
        marks = coalesce(w.marks, e.marks),
        caveats = CASE WHEN cardinality(w.caveats) > 0 THEN ARRAY(SELECT DISTINCT unnest(e.caveats || w.caveats)) ELSE e.caveats END,
        "endedAt" = w."endedAt", receipt = ${textAtIndex(receipts)}, workspace = w.workspace
      FROM json_to_recordset(${JSON.stringify(rows)}::text::json) AS w(
        index int, ordinal int, attempt int, "stepCount" int, turns int, steps int, failures int, findings json,
        "inputTokens" float8, "outputTokens" float8, "costUsd" float8, "userSpending" float8[], "judgeSpending" float8[], provider json,
        status "EpisodeStatus", sequence int, "endedAt" timestamptz, marks text[], caveats text[], workspace json)
      WHERE e."runId" = ${run.id} AND e.ordinal = ANY(${writes.map(({ ordinal }) => ordinal)}::int[]) AND e.ordinal = w.ordinal
        AND e.status = 'RUNNING' AND e.attempt = w.attempt AND e."stepCount" = w."stepCount"
      RETURNING w.index, w.turns, w.steps, w."stepCount", e.ordinal, e."turnCount", e."versionId", e.level, e.seed, e."leaseId", e."playedIn", e.caveats,
        e."inputTokens", e."outputTokens", e."costUsd", extract(epoch FROM e."endedAt" - e."startedAt")::float8 AS seconds
    ), turns AS (
      INSERT INTO "Turn" ("runId", ordinal, position, "firstStep", "stepCount", content, sketch)
      SELECT ${run.id}, ordinal, "turnCount" - 1, "stepCount", steps, ${textAtIndex(contents)},
        decode(${textAtIndex(sketches)}, 'hex')
      FROM accepted WHERE turns > 0
    )
    SELECT index, "versionId", level, seed, "leaseId", "playedIn", caveats, "inputTokens", "outputTokens", "costUsd", seconds FROM accepted`;
}

interface PartSums {
  versionId: string;
  level: number;
  scored: number;
  unscored: number;
  spending: number[];
  caveats: Record<string, number>;
}

/** Adds results to the sums that reports read. */
async function countResults(tx: Tx, run: Run, ended: Ended[]): Promise<void> {
  const tasks = new Map<string, { versionId: string; level: number; seed: number; tally: Tally }>();
  const parts = new Map<string, PartSums>();
  for (const episode of ended) {
    const { versionId, level, seed } = episode;
    const partKey = `${versionId} ${level}`;
    const key = `${partKey} ${seed}`;
    tasks.set(key, { versionId, level, seed, tally: addTallies(episode.tally, tasks.get(key)?.tally ?? []) });
    const part = parts.get(partKey) ?? { versionId, level, scored: 0, unscored: 0, spending: [], caveats: {} };
    if (episode.receipt.payload.total === null) part.unscored++;
    else part.scored++;
    // A scripted episode's time is that of its whole batch, and one from another run brought its spending along.
    if (!isScripted(run) && !episode.playedIn) part.spending = addTallies(part.spending, spendingSums(episode));
    for (const caveat of episode.caveats) part.caveats[caveat] = (part.caveats[caveat] ?? 0) + 1;
    parts.set(partKey, part);
  }
  await tx.$executeRaw`
    WITH tasks AS (
      INSERT INTO "TaskTally" AS t ("runId", "versionId", level, seed, tally)
      SELECT ${run.id}, * FROM json_to_recordset(${JSON.stringify([...tasks.values()])}::text::json) AS w("versionId" text, level int, seed int, tally float8[])
      ON CONFLICT ("runId", "versionId", level, seed) DO UPDATE SET tally = add_arrays(t.tally, excluded.tally)
    )
    UPDATE "RunPart" p SET scored = p.scored + w.scored, unscored = p.unscored + w.unscored,
      running = p.running - w.scored - w.unscored, spending = add_arrays(p.spending, w.spending),
      caveats = add_counts(p.caveats, w.caveats)
    FROM json_to_recordset(${JSON.stringify([...parts.values()])}::text::json)
      AS w("versionId" text, level int, scored int, unscored int, spending float8[], caveats jsonb)
    WHERE p."runId" = ${run.id} AND p."versionId" = w."versionId" AND p.level = w.level`;
}

async function applyWrites(tx: Tx, run: Run, writes: EpisodeWrite[]): Promise<{ refused: number[]; lanes: Lane[] }> {
  const rows = new Map((await updateEpisodes(tx, run, writes)).map((row) => [row.index, row]));
  const refused: number[] = [];
  const ended: Ended[] = [];
  const handedBack: number[] = [];
  const leaseIds: string[] = [];
  const calls: ChargedCall[] = [];
  for (const [index, { ordinal, turn, roleCalls = [], result, handBack }] of writes.entries()) {
    // A refused turn was paid for all the same.
    if (turn?.usage) calls.push({ usage: turn.usage, provider: turn.provider });
    calls.push(...roleCalls);
    const row = rows.get(index);
    if (!row) refused.push(index);
    else if (result) ended.push({ ...result, ...row });
    else if (handBack) handedBack.push(ordinal);
    if (row && (result || handBack)) leaseIds.push(row.leaseId);
  }
  await chargeCalls(tx, run, calls);
  // A run that is winding down is settled even if no episode ended here, because a refused turn can spend the budget
  // when none is left running.
  if (leaseIds.length === 0 && run.stopReason === null) return { refused, lanes: [] };

  if (ended.length > 0) await countResults(tx, run, ended);
  const receipts = ended.map(({ receipt }) => receipt);
  if (isOpen(run) && receipts.length > 0) await countRewards(tx, run.id, receipts);
  const lanes = handedBack.length > 0 ? await requeue(tx, run, handedBack) : [];
  await dropIdleLeases(tx, run.id, leaseIds);
  const faults = ended.map(({ fault }) => fault);
  await settleRun(tx, run, followStreak(run, faults));
  return { refused, lanes };
}

/** Stores steps and results in one transaction. A commit whose answer was lost can be sent again, and counts once. */
export async function writeEpisodes(tenant: Tenant, runId: string, commit: Commit): Promise<Committed> {
  const { workerId, number, writes } = commit;
  const outcome = await changeRun(tenant, runId, async (tx, run) => {
    const lastCommits = (run.lastCommits ?? {}) as LastCommits;
    const last = lastCommits[workerId];
    const { refused, lanes } =
      last?.number === number ? { refused: last.refused, lanes: [] } : await applyWrites(tx, run, writes);
    run.lastCommits = { ...lastCommits, [workerId]: { number, refused } };
    return { refused, lanes, isWindingDown: run.stopReason !== null };
  });
  offerWork(tenant, outcome?.lanes ?? []);
  return outcome ?? { refused: [...writes.keys()], isWindingDown: false };
}
