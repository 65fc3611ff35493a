import type { Finding, Receipt, Usage, WorkspaceChange } from '../contracts/index.ts';
import type { Run, Tx } from '../platform/database.ts';
import type { Tenant } from '../platform/platform.ts';
import { addTallies, type Tally } from '../scoring/index.ts';
import type { Mark } from './marks.ts';
import { changeRun, stopRun } from './run-change.ts';
import { isScripted } from './run.service.ts';
import { spendingSums, type Spending } from './spending.ts';
import type { StoredTurn } from './steps.ts';

export interface EpisodeResult {
  receipt: Receipt;
  marks: Mark[];
  tally: Tally;
  workspace?: WorkspaceChange[];
  /** Why no other episode of the run is worth playing. */
  stopsRun?: string;
}

/** It is stored only if the episode is still running, under this attempt, with this many turns. */
export interface EpisodeWrite {
  ordinal: number;
  attempt: number;
  turnCount: number;
  turn?: StoredTurn;
  findings?: Finding[];
  result?: EpisodeResult;
}

type Accepted = Spending & { index: number; versionId: string; seed: number; leaseId: string };
type Ended = Accepted & EpisodeResult;

// One statement in SQL, because this is where a worker spends its time in the database.
function updateEpisodes(tx: Tx, run: Run, writes: EpisodeWrite[]): Promise<Accepted[]> {
  const rows = writes.map(({ result, turn, ...write }, index) => ({
    ...{ index, ...write, turn, ...turn?.usage, steps: turn?.steps.length ?? 0 },
    ...(result && {
      status: result.receipt.payload.total === null ? 'UNSCORED' : 'SCORED',
      sequence: ++run.sequence,
      endedAt: result.receipt.payload.episode.endedAt,
      receipt: result.receipt,
      marks: result.marks,
      workspace: result.workspace,
    }),
  }));
  return tx.$queryRaw<Accepted[]>`
    WITH accepted AS (
      UPDATE "Episode" e SET
        "turnCount" = e."turnCount" + (w.turn IS NOT NULL)::int,
        "stepCount" = e."stepCount" + w.steps,
        "inputTokens" = coalesce(e."inputTokens" + w."inputTokens", e."inputTokens", w."inputTokens"),
        "outputTokens" = coalesce(e."outputTokens" + w."outputTokens", e."outputTokens", w."outputTokens"),
        "costUsd" = coalesce(e."costUsd" + w."costUsd", e."costUsd", w."costUsd"),
        findings = coalesce(w.findings, e.findings),
        status = coalesce(w.status, e.status),
        sequence = coalesce(w.sequence, e.sequence),
        marks = coalesce(w.marks, e.marks),
        "endedAt" = w."endedAt", receipt = w.receipt::text, workspace = w.workspace
      FROM json_to_recordset(${JSON.stringify(rows)}::text::json) AS w(
        index int, ordinal int, attempt int, "turnCount" int, turn json, steps int, findings json,
        "inputTokens" float8, "outputTokens" float8, "costUsd" float8,
        status "EpisodeStatus", sequence int, "endedAt" timestamptz, receipt json, marks text[], workspace json)
      WHERE e."runId" = ${run.id} AND e.ordinal = ANY(${writes.map(({ ordinal }) => ordinal)}::int[]) AND e.ordinal = w.ordinal
        AND e.status = 'RUNNING' AND e.attempt = w.attempt AND e."turnCount" = w."turnCount"
      RETURNING w.index, w.turn, w.steps, w."turnCount", e.ordinal, e."stepCount", e."versionId", e.seed, e."leaseId",
        e."inputTokens", e."outputTokens", e."costUsd", extract(epoch FROM e."endedAt" - e."startedAt")::float8 AS seconds
    ), turns AS (
      INSERT INTO "Turn" ("runId", ordinal, position, "firstStep", "stepCount", content)
      SELECT ${run.id}, ordinal, "turnCount", "stepCount" - steps, steps, turn::text FROM accepted WHERE turn IS NOT NULL
    )
    SELECT index, "versionId", seed, "leaseId", "inputTokens", "outputTokens", "costUsd", seconds FROM accepted`;
}

/** Adds results to the sums that reports read, and gives how many of the run's episodes have none yet. */
async function countResults(tx: Tx, run: Run, ended: Ended[]): Promise<number> {
  const tasks = new Map<string, { versionId: string; seed: number; tally: Tally }>();
  const parts = new Map<string, { versionId: string; scored: number; unscored: number; spending: number[] }>();
  for (const episode of ended) {
    const { versionId, seed } = episode;
    const key = `${versionId} ${seed}`;
    tasks.set(key, { versionId, seed, tally: addTallies(episode.tally, tasks.get(key)?.tally ?? []) });
    const part = parts.get(versionId) ?? { versionId, scored: 0, unscored: 0, spending: [] };
    part[episode.receipt.payload.total === null ? 'unscored' : 'scored']++;
    // A scripted episode's time is that of its whole batch, and says nothing.
    if (!isScripted(run)) part.spending = addTallies(part.spending, spendingSums(episode));
    parts.set(versionId, part);
  }
  const [before] = await tx.$queryRaw<{ open: number }[]>`
    WITH tasks AS (
      INSERT INTO "TaskTally" AS t ("runId", "versionId", seed, tally)
      SELECT ${run.id}, * FROM json_to_recordset(${JSON.stringify([...tasks.values()])}::text::json) AS w("versionId" text, seed int, tally float8[])
      ON CONFLICT ("runId", "versionId", seed) DO UPDATE SET tally = add_arrays(t.tally, excluded.tally)
    ), parts AS (
      UPDATE "RunPart" p SET scored = p.scored + w.scored, unscored = p.unscored + w.unscored,
        running = p.running - w.scored - w.unscored, spending = add_arrays(p.spending, w.spending)
      FROM json_to_recordset(${JSON.stringify([...parts.values()])}::text::json) AS w("versionId" text, scored int, unscored int, spending float8[])
      WHERE p."runId" = ${run.id} AND p."versionId" = w."versionId"
    ), leases AS (
      DELETE FROM "Lease" l WHERE id = ANY(${[...new Set(ended.map(({ leaseId }) => leaseId))]}::text[]) AND NOT EXISTS (
        SELECT FROM "Episode" WHERE "runId" = ${run.id} AND ordinal = ANY(l.ordinals) AND status = 'RUNNING' OFFSET 0)
    )
    SELECT sum(planned - scored - unscored)::int AS open FROM "RunPart" WHERE "runId" = ${run.id}`;
  return (before?.open ?? 0) - ended.length;
}

function addUsage(run: Run, usage: Usage | undefined): void {
  for (const measure of ['inputTokens', 'outputTokens', 'costUsd'] as const) {
    const used = usage?.[measure];
    if (typeof used === 'number') run[measure] = (run[measure] ?? 0) + used;
  }
}

function spentBudget({ tokenBudget, costBudgetUsd, inputTokens, outputTokens, costUsd }: Run): string | undefined {
  if (tokenBudget !== null && (inputTokens ?? 0) + (outputTokens ?? 0) >= tokenBudget)
    return `The budget of ${tokenBudget} tokens is spent.`;
  if (costBudgetUsd !== null && (costUsd ?? 0) >= costBudgetUsd) return `The budget of $${costBudgetUsd} is spent.`;
  return undefined;
}

/** Stores steps and results of one run's episodes in one transaction, and says of each write whether it was accepted. */
export async function writeEpisodes(tenant: Tenant, runId: string, writes: EpisodeWrite[]): Promise<boolean[]> {
  const accepted = await changeRun(tenant, runId, async (tx, run) => {
    const rows = await updateEpisodes(tx, run, writes);
    // A refused turn was paid for all the same.
    for (const { turn } of writes) addUsage(run, turn?.usage);
    const ended = rows.flatMap((row) => {
      const result = writes[row.index]?.result;
      return result ? { ...row, ...result } : [];
    });
    const complete = ended.length > 0 && (await countResults(tx, run, ended)) === 0;
    const stopReason = ended.find(({ stopsRun }) => stopsRun)?.stopsRun ?? (complete ? undefined : spentBudget(run));
    if (stopReason) await stopRun(tx, run, 'STOPPED', stopReason);
    else if (complete) Object.assign(run, { status: 'COMPLETED', finishedAt: new Date() });
    return new Set(rows.map(({ index }) => index));
  });
  return writes.map((_write, index) => accepted?.has(index) ?? false);
}
