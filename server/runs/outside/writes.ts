import * as z from 'zod';
import type { TenantContext } from '../../accounts/index.ts';
import { caveatsOf, ChatMessageSchema, cleanText, SELF_REPORTED, type Usage } from '../../contracts/index.ts';
import { asJson, Prisma, type Episode as EpisodeRow, type Run, type Tx } from '../../platform/database.ts';
import { overLimit, Refusal } from '../../platform/refusal.ts';
import { chargeCalls } from '../charges/charges.ts';
import type { Episode } from '../episodes/episode.service.ts';
import { postponeDeadline } from '../leases.ts';
import { recordedMessages, reportedTurns, type PlacedTurn, type Transcribed } from './transcript.ts';
import { changeRun } from '../run-change.ts';
import { settleRun } from '../run-ending.ts';
import { spendingSums } from '../spending.ts';
import { loadTurns, turnColumns, type StoredTurn } from '../episodes/steps.ts';
import { episodeSizes } from '../episodes/stored-sizes.ts';

const MAX_MESSAGES = 5000;
const MAX_TURNS = 20_000;
const MAX_LOST_SECONDS = 3600;

const orNull = <Schema extends z.ZodType>(schema: Schema): z.ZodDefault<z.ZodNullable<Schema>> =>
  schema.nullable().default(null);
const text = (most: number): z.ZodType<string, string> => z.string().max(most).transform(cleanText);

const MessagesSchema = z.array(ChatMessageSchema, 'must be a list of chat messages').max(MAX_MESSAGES);
const TokensSchema = orNull(z.int().min(0));
const UsageSchema = z.object({
  inputTokens: TokensSchema,
  outputTokens: TokensSchema,
  costUsd: orNull(z.number().min(0).max(1e9)),
});

export const ReportSchema = z.object({ messages: MessagesSchema.nullish(), usage: UsageSchema.nullish() });

export const RecordSchema = z.object({
  lostSeconds: z.number().min(0).max(MAX_LOST_SECONDS).nullish(),
  call: z
    .object({
      idempotencyKey: text(200),
      messages: MessagesSchema,
      usage: UsageSchema.nullish(),
      provider: z
        .object({ status: orNull(z.int()), message: orNull(text(2000)), finishReason: orNull(text(2000)) })
        .nullish(),
      fault: z.object({ message: text(2000), streak: text(200).nullish() }).nullish(),
    })
    .nullish(),
});

interface Locked extends Transcribed {
  tx: Tx;
  run: Run;
  row: EpisodeRow;
}

/** New messages are matched against the whole episode, so it must not grow without end. */
async function loadWhole(ctx: TenantContext, tx: Tx, episode: Episode): Promise<StoredTurn[]> {
  const { limits } = ctx.platform.config;
  const [size] = await episodeSizes(tx, episode.runId, { gte: episode.ordinal, lt: episode.ordinal + 1 }, 'with turns');
  if (size && size.bytes > limits.replyBytes)
    throw overLimit('This episode has too many bytes to take more messages', limits, 'replyBytes');
  return (await loadTurns(tx, [episode])).flat();
}

/** Changes an episode under its run's lock, unless it has been handed to another agent since it was read. */
function changeEpisode<Result>(
  ctx: TenantContext,
  episode: Episode,
  change: (locked: Locked) => Promise<Result>,
): Promise<Result | null> {
  const { runId, ordinal, attempt, playedIn, version } = episode;
  if (playedIn) throw new Refusal('INVALID_INPUT', 'This episode was played in another run.', ['id']);
  return changeRun(ctx, runId, async (tx, run) => {
    const row = await tx.episode.findFirst({ where: { runId, ordinal, attempt } });
    // An episode that is back in line starts again with nothing, unless its run is winding down.
    if (!row || (row.status === 'QUEUED' && !run.stopReason)) return null;
    const stored = await loadWhole(ctx, tx, episode);
    return change({ tx, run, row, stored, packTools: version.manifest.tools.map(({ name }) => name) });
  });
}

function addUsage(before: Usage, usage: Usage | undefined): Usage {
  const sum = (measure: keyof Usage): number | null => {
    const used = usage?.[measure] ?? null;
    return used === null ? before[measure] : (before[measure] ?? 0) + used;
  };
  return { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), costUsd: sum('costUsd') };
}

/** Stores turns that hold no event, so whenever they come they cannot change a result. Only the last has usage. */
async function appendTurns({ tx, run, row }: Locked, turns: PlacedTurn[], found: string[]): Promise<void> {
  const caveats = found.filter((name) => !row.caveats.includes(name));
  const { runId, ordinal, versionId, turnCount } = row;
  if (turnCount + turns.length > MAX_TURNS)
    throw new Refusal('INVALID_INPUT', `An episode's transcript can hold ${MAX_TURNS} turns.`);
  await tx.turn.createMany({
    data: turns.map(({ turn, beforeStep }, index) => ({
      runId,
      ordinal,
      position: turnCount + index,
      firstStep: beforeStep,
      ...turnColumns(turn),
    })),
  });
  const { usage, provider, source } = turns.at(-1)?.turn ?? {};
  const used = addUsage(row, usage);
  // An unscored episode keeps the provider's words that explain it.
  const note = provider && row.status !== 'UNSCORED' ? asJson(provider) : undefined;
  await tx.episode.updateMany({
    where: { runId, ordinal },
    data: { ...used, turnCount: turnCount + turns.length, provider: note, caveats: [...row.caveats, ...caveats] },
  });

  // With its result, the episode was added to the sums that reports read, so those must follow.
  if (row.status === 'SCORED' || row.status === 'UNSCORED') {
    const before = spendingSums({ ...row, seconds: null });
    const added = spendingSums({ ...used, seconds: null }).map((sum, index) => sum - (before[index] ?? 0));
    const counts = JSON.stringify(Object.fromEntries(caveats.map((name) => [name, 1])));
    await tx.$executeRaw`
      UPDATE "RunPart" SET spending = add_arrays(spending, ${added}::float8[]), caveats = add_counts(caveats, ${counts}::text::jsonb)
      WHERE "runId" = ${runId} AND "versionId" = ${versionId} AND level = ${row.level}`;
  }
  if (!usage) return;
  await chargeCalls(tx, run, [{ usage, provider, isSelfReported: source === 'self_reported' }]);
  if (run.costBudgetUsd !== null && usage.costUsd === null && !run.finishedAt)
    run.stopReason ??= 'The budget cannot be kept, because the agent does not say what its calls cost.';
  if (run.stopReason) await settleRun(tx, run);
}

/** `lostMs` is the total so far, not an addition. So a repeat changes nothing, and a lower total takes time back. */
async function setLostTime(tx: Tx, leaseId: string, lostMs: number): Promise<void> {
  const lease = await tx.lease.findFirst({ where: { id: leaseId }, select: { lostMs: true } });
  if (!lease || lease.lostMs === lostMs) return;
  await tx.lease.updateMany({ where: { id: leaseId }, data: { lostMs } });
  await postponeDeadline(tx, leaseId, lostMs - lease.lostMs);
}

type RecordedCall = NonNullable<z.output<typeof RecordSchema>['call']>;

/** Stores the call as a turn. Its fault, or its lack of one, replaces the provider fault on the lease. */
async function storeCall(locked: Locked, call: RecordedCall): Promise<void> {
  const { tx, row } = locked;
  const provider = call.provider ?? undefined;
  const turn: PlacedTurn['turn'] = {
    events: [],
    source: 'recorded',
    callKey: call.idempotencyKey,
    messages: recordedMessages(call.messages, locked),
    usage: call.usage ?? undefined,
    provider,
  };
  const fault =
    call.fault && asJson({ cause: 'provider', ...call.fault, streak: call.fault.streak ?? undefined, provider });
  if (row.leaseId)
    await tx.lease.updateMany({ where: { id: row.leaseId }, data: { providerFault: fault ?? Prisma.DbNull } });
  await appendTurns(locked, [{ turn, beforeStep: row.stepCount }], caveatsOf([turn]));
}

/** Stores a model call as it happens, and says whether the run allows another. */
export async function writeRecord(
  ctx: TenantContext,
  episode: Episode,
  { call, lostSeconds }: z.output<typeof RecordSchema>,
): Promise<boolean> {
  const mayCall = await changeEpisode(ctx, episode, async (locked) => {
    const { tx, run, row, stored } = locked;
    if (row.leaseId && typeof lostSeconds === 'number')
      await setLostTime(tx, row.leaseId, Math.ceil(lostSeconds * 1000));
    if (call) {
      const isSentAgain = stored.some(({ callKey }) => callKey === call.idempotencyKey);
      if (!isSentAgain) await storeCall(locked, call);
    }
    return run.stopReason === null && run.status !== 'CANCELLED';
  });
  return mayCall ?? false;
}

export async function refuseIfRecorded(ctx: TenantContext, episode: Episode): Promise<void> {
  const turns = await ctx.db((tx) => loadWhole(ctx, tx, episode));
  if (!turns.some(({ source }) => source === 'recorded')) return;
  throw new Refusal(
    'INVALID_INPUT',
    "This episode's model calls were recorded, so its own report would count them twice.",
  );
}

/** Stores what an agent says of itself at its end. Only its first report counts, so it is safe to repeat. */
export async function writeReport(
  ctx: TenantContext,
  episode: Episode,
  { messages, usage }: z.output<typeof ReportSchema>,
): Promise<void> {
  await changeEpisode(ctx, episode, async (locked) => {
    if (locked.row.caveats.includes(SELF_REPORTED)) return;
    const turns = reportedTurns(messages ?? [], locked);
    if (usage) turns.push({ beforeStep: locked.row.stepCount, turn: { events: [], source: 'self_reported', usage } });
    if (turns.length > 0) await appendTurns(locked, turns, [SELF_REPORTED]);
  });
}

/** Winds down a run with a budget if an episode was scored with no usage, since the budget would never be reached. */
export async function stopUnlessCharged(ctx: TenantContext, episode: Episode): Promise<void> {
  const hasBudget = episode.run.tokenBudget !== null || episode.run.costBudgetUsd !== null;
  const isKnown = episode.inputTokens !== null || episode.provider !== null;
  if (!hasBudget || isKnown || episode.status !== 'SCORED') return;
  await changeRun(ctx, episode.runId, async (tx, run) => {
    if (run.finishedAt) return;
    run.stopReason ??= "The budget cannot be kept, because an episode's usage was neither recorded nor reported.";
    await settleRun(tx, run);
  });
}
