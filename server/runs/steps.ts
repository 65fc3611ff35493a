import type { Step, TranscriptMessage, Turn } from '../contracts/index.ts';
import type { Tx } from '../platform/database.ts';

/** A model's turn has every field. Scripted and outside agents have only steps. */
export type StoredTurn = Pick<Turn, 'steps'> & Partial<Turn>;

export interface RecordedStep extends Step {
  episodeId: string;
  index: number;
  actor: string | null;
  /** What was said since the step before. */
  messages: TranscriptMessage[];
}

export interface StepRange {
  episodeId: string;
  ordinal: number;
  from: number;
  count: number;
}

const parseTurn = (content: string): StoredTurn => JSON.parse(content) as StoredTurn;

/** Every turn of each of these episodes, in order. */
export async function loadTurns(tx: Tx, runId: string, ordinals: number[]): Promise<Map<number, StoredTurn[]>> {
  const turns = new Map(ordinals.map((ordinal): [number, StoredTurn[]] => [ordinal, []]));
  const rows = await tx.turn.findMany({
    where: { runId, ordinal: { in: ordinals } },
    orderBy: [{ ordinal: 'asc' }, { position: 'asc' }],
  });
  for (const { ordinal, content } of rows) turns.get(ordinal)?.push(parseTurn(content));
  return turns;
}

export async function loadSteps(tx: Tx, runId: string, ranges: readonly StepRange[]): Promise<RecordedStep[][]> {
  const rows = await tx.$queryRaw<{ index: number; firstStep: number; content: string }[]>`
    SELECT wanted.index, t."firstStep", t.content
    FROM json_to_recordset(${JSON.stringify(ranges.map((range, index) => ({ index, ...range })))}::text::json)
      AS wanted(index int, ordinal int, "from" int, count int),
    LATERAL (
      SELECT * FROM "Turn" WHERE "runId" = ${runId} AND ordinal = wanted.ordinal
        AND "firstStep" < wanted."from" + wanted.count AND "firstStep" + greatest("stepCount", 1) > wanted."from"
      ORDER BY position
    ) t ORDER BY wanted.index, t.position`;

  return ranges.map(({ episodeId, from, count }, range) => {
    const steps: RecordedStep[] = [];
    const said: TranscriptMessage[] = [];
    for (const { firstStep, content } of rows.filter((row) => row.index === range)) {
      const turn = parseTurn(content);
      said.push(...(turn.messages ?? []));
      for (const [offset, step] of turn.steps.entries()) {
        steps.push({
          ...step,
          episodeId,
          index: firstStep + offset,
          actor: turn.actor ?? null,
          messages: said.splice(0),
        });
      }
    }
    return steps.filter(({ index }) => index >= from && index < from + count);
  });
}
