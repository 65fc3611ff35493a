import { readFile, stat } from 'node:fs/promises';
import { parse, type Info } from 'csv-parse/sync';
import * as z from 'zod';
import { InputError, messageOf, parseInput } from '../contracts/index.ts';
import type { TrialResult } from '../scoring/index.ts';

const MAX_FILE_MIB = 256;
const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_SEARCH_ROWS = 50;
const NUMBER = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%?)$/i;
const NO_REWARD = /^(|null|none|n\/?a|nan)$/i;
const REWARD_RULE = 'must be a number from -1 to 1, or empty for an unscored trial';

/** `place` tells a person where to find the row. `trial` is null when the file does not number its trials. */
type Row = TrialResult & { trial: string | null; place: string };

const RewardSchema = z.number(REWARD_RULE).min(-1, REWARD_RULE).max(1, REWARD_RULE).nullable();
const IdSchema = z.union([z.string().min(1), z.number()], 'must be a number or a text').transform(String);
const RecordSchema = z.object({ task_id: IdSchema, trial: IdSchema.optional(), reward: RewardSchema });

function readJson(text: string, file: string): Row[] {
  const records = z.array(z.unknown()).catch([]).parse(JSON.parse(text));
  if (records.length === 0) throw new InputError(`${file}: must be a list of results with task_id, trial and reward`);
  return records.map((record, index) => {
    const place = `record ${index + 1}`;
    const { task_id: task, trial = null, reward } = parseInput(RecordSchema, record, `${file}, ${place}`);
    return { task, trial, reward, place };
  });
}

function csvRows(bytes: Buffer, delimiter: string, to?: number): { record: string[]; info: Info }[] {
  const tolerance = { bom: true, relax_column_count: true, relax_quotes: true, skip_records_with_empty_values: true };
  const rows = parse(bytes, {
    ...tolerance,
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    to,
    info: true,
    // While looking for the header, a wrong delimiter makes nonsense of the quotes.
    skip_records_with_error: to !== undefined,
  });
  return rows as unknown as { record: string[]; info: Info }[];
}

const columnName = (cell: string): string => cell.toLowerCase().replace(/[\s_-]/g, '');

function isHeader({ record }: { record: string[] }): boolean {
  const names = record.map(columnName);
  return names.includes('taskid') && names.includes('reward');
}

// A reward is at most 1, so a comma in it can only be a decimal mark.
function readReward(cell: string): number | null | undefined {
  if (NO_REWARD.test(cell)) return null;
  const [, digits, percentSign] = NUMBER.exec(cell.replace(',', '.').replace('−', '-')) ?? [];
  return RewardSchema.safeParse(Number(digits) / (percentSign ? 100 : 1)).data;
}

function readCsv(bytes: Buffer, file: string): Row[] {
  const delimiter = DELIMITERS.find((each) => csvRows(bytes, each, HEADER_SEARCH_ROWS).some(isHeader));
  if (!delimiter) throw new InputError(`${file}: found no header row with the columns task_id and reward`);
  const rows = csvRows(bytes, delimiter);
  const headerAt = rows.findIndex(isHeader);
  const columns = rows[headerAt]?.record.map(columnName) ?? [];
  const repeated = ['taskid', 'trial', 'reward'].find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (repeated) throw new InputError(`${file}: the header has the column "${repeated}" twice`);

  return rows.slice(headerAt + 1).map(({ record, info }) => {
    const place = `line ${info.lines}`;
    const refuse = (problem: string): never => {
      throw new InputError(`${file}, ${place}: ${problem}`);
    };
    const cell = (name: string): string =>
      record[columns.indexOf(name)]?.trim() ??
      refuse(`has ${record.length} cells, but the header has ${columns.length}`);
    if (record.slice(columns.length).some((extra) => extra.trim() !== '')) {
      refuse(`has more cells than the header; put quotes around a value that contains "${delimiter}"`);
    }
    const task = cell('taskid') || refuse('task_id is empty');
    const trial = columns.includes('trial') ? cell('trial') || refuse('trial is empty') : null;
    const reward = readReward(cell('reward'));
    if (reward === undefined) return refuse(`the reward ${JSON.stringify(cell('reward').slice(0, 40))} ${REWARD_RULE}`);
    return { task, trial, reward, place };
  });
}

function refuseRepeats(rows: Row[], file: string): void {
  const places = new Map<string, string>();
  for (const { task, trial, place } of rows.filter((row) => row.trial !== null)) {
    const name = `trial ${JSON.stringify(trial)} of task ${JSON.stringify(task)}`;
    const earlier = places.get(name);
    if (earlier) throw new InputError(`${file}, ${place}: ${name} is already at ${earlier}`);
    places.set(name, place);
  }
}

async function readRows(file: string): Promise<Row[]> {
  if ((await stat(file)).size > MAX_FILE_MIB * 1024 * 1024) throw new Error(`is larger than ${MAX_FILE_MIB} MiB`);
  const bytes = await readFile(file);
  const text = new TextDecoder().decode(bytes);
  return /^\s*(\{|\[\s*[{\]])/.test(text) ? readJson(text, file) : readCsv(bytes, file);
}

/** Reads another harness's results: CSV with task_id, trial and reward, or tau-bench's JSON. */
export async function readResultsFile(file: string): Promise<TrialResult[]> {
  const rows = await readRows(file).catch((error: unknown) => {
    throw error instanceof InputError ? error : new InputError(`${file}: ${messageOf(error)}`);
  });
  if (rows.length === 0) throw new InputError(`${file}: has a header but no results`);
  refuseRepeats(rows, file);
  return rows;
}
