import { eventOfVersion1Step, stepsOf } from '../../contracts/index.ts';
import type { EpisodeEvent, Step, TranscriptMessage, Turn } from '../../contracts/index.ts';
import { checkBudget, checkSizeFirst } from '../../platform/budget.ts';
import { Prisma, type Episode, type Tx } from '../../platform/database.ts';
import { chunksByBytes } from '../../platform/paging.ts';
import type { Tenant } from '../../platform/platform.ts';
import { sumOf } from '../../scoring/index.ts';
import { sketchOf } from '../search/turn-sketch.ts';

/** How an outside agent's call came in, which is what tells a call that is sent again from a new one. */
export interface CallRequest {
  /** The gateway's own name for this arrival of the call. */
  arrival: string;
  receivedAt: number;
  /** Of the tool and the arguments as they were sent. */
  digest: string;
  rpcId: string | number;
  mcpSession?: string;
  idempotencyKey?: string;
}

/** What is stored together. A model's turn has a transcript and usage too, and a baseline's has only events. */
export interface NewTurn extends Partial<Omit<Turn, 'steps'>> {
  events: readonly EpisodeEvent[];
  request?: CallRequest;
  /** Where an outside agent's messages and usage came from. Such a turn has no events. */
  source?: 'recorded' | 'self_reported';
  /** Tells a recorded call that is sent again from a new one. */
  callKey?: string;
}

export interface StoredTurn extends NewTurn {
  steps: Step[];
}

/** The columns of a turn's row that follow from the turn alone. */
export function turnColumns(turn: NewTurn): { stepCount: number; content: string; sketch: Buffer<ArrayBuffer> } {
  const content = JSON.stringify(turn);
  return { stepCount: stepsOf(turn.events).length, content, sketch: sketchOf(content) };
}

/** An episode that was regraded or carried over shares the turns of the run that it was played in. */
export type TurnOwner = Pick<Episode, 'runId' | 'ordinal' | 'playedIn'>;

export interface RecordedStep extends Step {
  episodeId: string;
  index: number;
  actor: string | null;
  /** What was said since the step before. */
  messages: TranscriptMessage[];
}

export interface StepRange {
  episode: TurnOwner & { id: string };
  from: number;
  count: number;
}

function parseTurn(content: string): StoredTurn {
  const turn = JSON.parse(content) as NewTurn | { steps: Step[] };
  if ('events' in turn) return { ...turn, steps: stepsOf(turn.events) };
  return { ...turn, events: turn.steps.map(eventOfVersion1Step) };
}

// The order in which turns were stored, except that messages reported at the end go before the steps that they led to.
export const STORY_ORDER = Prisma.raw('t."firstStep", t."stepCount" > 0, t.position');

/**
 * For SQL: the run that holds the turns of an episode `e`. It is a subquery, because row-level security does not let a
 * bare `coalesce` choose rows by an index, and each look-up would then walk the whole index.
 */
export const PLAYED_IN = Prisma.raw('(SELECT coalesce(e."playedIn", e."runId"))');

const placeOf = ({ runId, ordinal, playedIn }: TurnOwner): { runId: string; ordinal: number } => ({
  runId: playedIn ?? runId,
  ordinal,
});

/** The turns of each of these episodes, in order. With `fromStep`, only those that begin at that step or later. */
export async function loadTurns(
  tx: Tx,
  episodes: readonly (TurnOwner & { fromStep?: number })[],
): Promise<StoredTurn[][]> {
  const wanted = episodes.map((episode, index) => ({ index, from: episode.fromStep ?? 0, ...placeOf(episode) }));
  const found = Prisma.sql`
    json_to_recordset(${JSON.stringify(wanted)}::text::json) AS wanted(index int, "runId" text, ordinal int, "from" int),
    LATERAL (
      SELECT * FROM "Turn"
      WHERE "runId" = wanted."runId" AND ordinal = wanted.ordinal AND "firstStep" >= wanted."from" ORDER BY position
    ) t`;
  await checkSizeFirst(tx, Prisma.sql`SELECT sum(octet_length(t.content)) AS bytes FROM ${found}`);
  const rows = await tx.$queryRaw<{ index: number; content: string }[]>`
    SELECT wanted.index, t.content FROM ${found} ORDER BY wanted.index, ${STORY_ORDER}`;
  const turns = episodes.map((): StoredTurn[] => []);
  for (const { index, content } of rows) turns[index]?.push(parseTurn(content));
  return turns;
}

export interface TurnPlace {
  runId: string;
  ordinal: number;
  position: number;
}

/** Where a turn is and how large, which is known without reading it. */
interface FoundTurn extends TurnPlace {
  /** Which of the ranges it is in. */
  range: number;
  firstStep: number;
  bytes: number;
  /** The share of its steps that are in the range. A baseline's whole episode is one turn. */
  shareWanted: number;
}

function findTurns(tx: Tx, ranges: readonly StepRange[]): Promise<FoundTurn[]> {
  const wanted = ranges.map(({ episode, from, count }, range) => ({
    range,
    from,
    to: from + count,
    ...placeOf(episode),
  }));
  return tx.$queryRaw`
    SELECT wanted.range, t."runId", t.ordinal, t.position, t."firstStep", octet_length(t.content) AS bytes,
      (least(t."endStep", wanted."to") - greatest(t."firstStep", wanted."from"))::float8 / (t."endStep" - t."firstStep") AS "shareWanted"
    FROM json_to_recordset(${JSON.stringify(wanted)}::text::json)
      AS wanted(range int, "runId" text, ordinal int, "from" bigint, "to" bigint),
    LATERAL (
      SELECT *, "firstStep" + greatest("stepCount", 1) AS "endStep" FROM "Turn"
      WHERE "runId" = wanted."runId" AND ordinal = wanted.ordinal ORDER BY position
    ) t WHERE t."firstStep" < wanted."to" AND t."endStep" > wanted."from"
    ORDER BY wanted.range, ${STORY_ORDER}`;
}

export async function readTurns<Place extends TurnPlace>(
  tx: Tx,
  found: Place[],
): Promise<(Place & { turn: StoredTurn })[]> {
  const wanted = found.map(({ runId, ordinal, position }, index) => ({ index, runId, ordinal, position }));
  const rows = await tx.$queryRaw<{ index: number; content: string }[]>`
    SELECT wanted.index, t.content
    FROM json_to_recordset(${JSON.stringify(wanted)}::text::json) AS wanted(index int, "runId" text, ordinal int, position int),
    LATERAL (
      SELECT content FROM "Turn" WHERE "runId" = wanted."runId" AND ordinal = wanted.ordinal AND position = wanted.position LIMIT 1
    ) t`;
  const contents = new Map(rows.map(({ index, content }) => [index, content]));
  return found.map((place, index) => {
    const content = contents.get(index);
    if (content === undefined) throw new Error('A turn was deleted while its episode was being read.');
    return { ...place, turn: parseTurn(content) };
  });
}

/** An episode's turns, read a few megabytes at a time, with no transaction open in between. */
export async function* streamTurns(tenant: Tenant, episode: StepRange['episode']): AsyncGenerator<StoredTurn> {
  const found = await tenant.db((tx) => findTurns(tx, [{ episode, from: 0, count: Number.MAX_SAFE_INTEGER }]));
  for (const { items } of chunksByBytes(found)) {
    for (const { turn } of await tenant.db((tx) => readTurns(tx, items))) yield turn;
  }
}

/** Turns are read a few megabytes at a time, and only the steps that were asked for are kept. */
export async function loadSteps(tx: Tx, ranges: readonly StepRange[]): Promise<RecordedStep[][]> {
  const found = await findTurns(tx, ranges);
  const bytesWanted = sumOf(found, ({ bytes, shareWanted }) => bytes * shareWanted);
  const pages = ranges.map((range) => ({ ...range, steps: [] as RecordedStep[], said: [] as TranscriptMessage[] }));
  for (const { items } of chunksByBytes(found)) {
    checkBudget(tx, bytesWanted);
    for (const { range, firstStep, turn } of await readTurns(tx, items)) {
      const page = pages[range];
      if (!page) continue;
      page.said.push(...(turn.messages ?? []));
      for (const [offset, step] of turn.steps.entries()) {
        const index = firstStep + offset;
        // A step takes what was said before it, even when it is outside the range.
        const messages = page.said.splice(0);
        if (index < page.from || index >= page.from + page.count) continue;
        page.steps.push({ ...step, episodeId: page.episode.id, index, actor: turn.actor ?? null, messages });
      }
    }
  }
  return pages.map(({ steps }) => steps);
}
