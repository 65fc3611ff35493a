import * as z from 'zod';
import { InputError, parseInput } from '../../contracts/index.ts';
import type { TrialResult } from '../../scoring/index.ts';
import { readInputFile } from '../input-file.ts';
import { jsonRecords } from '../json-records.ts';
import { csvResults, type WrittenRow } from './results-csv.ts';

const NUMBER = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*(%?)$/i;
const NO_REWARD = /^(|null|none|#?n\/?a|nan)$/i;
const REWARD_RULE = 'must be a number from -1 to 1, or empty for an unscored trial';
const ROUNDED_ID = /^\d([.,]\d+)?e\+\d{2,}$/i;
const SUMMARY_WORDS = [
  'average|avg|mean|median|totals?|subtotal|sum|overall|summary|all|count|min|max|pass rate|accuracy',
  'std|stdev|std dev|standard deviation|standard error',
  'mittelwert|durchschnitt|gesamt|summe|moyenne|promedio|m[eé]dia|平均|合计|合計',
];
const SUMMARY = new RegExp(
  `^(grand |overall )?(${SUMMARY_WORDS.join('|')})([ _](reward|score)s?)?( ?\\(.*\\))?[:.]?$`,
  'i',
);

// pandas writes whole numbers as 1.0 once their column has a gap.
const IdSchema = z.string('must be a number or a text').transform((id) => id.replace(/^(\d+)\.0$/, '$1'));
const RecordSchema = z.object(
  { task_id: IdSchema, trial: IdSchema.nullish(), reward: z.string(REWARD_RULE).nullable() },
  'must be an object with task_id, trial and reward',
);

function jsonResults(text: string, file: string): WrittenRow[] {
  const records = jsonRecords(text, file);
  if (!records.some(({ value }) => typeof value === 'object' && value !== null && 'task_id' in value)) {
    throw new InputError(`${file}: must be a list of results with task_id, trial and reward`);
  }
  return records.map(({ value, place }) => {
    const { task_id: task, trial, reward } = parseInput(RecordSchema, value, `${file}, ${place}`);
    return { task, trial: trial ?? null, reward: reward ?? '', place };
  });
}

/** The rows at the end that are named as a spreadsheet's totals are, and not numbered as the other trials are. */
function summaryRows(rows: WrittenRow[]): WrittenRow[] {
  const lastResult = rows.findLastIndex(({ task, reward }) => reward !== '' && !SUMMARY.test(task));
  const results = rows.slice(0, lastResult + 1);
  const [tasks, trials] = [new Set(results.map(({ task }) => task)), new Set(results.map(({ trial }) => trial))];
  if (results.length === 0) return [];
  return rows
    .slice(results.length)
    .filter(({ task, trial }) => SUMMARY.test(task) && !tasks.has(task) && (!trial || !trials.has(trial)));
}

/** Only an empty trial shows for certain that such a row is no result: a task may well be named "sum". */
function withoutSummary(rows: WrittenRow[], file: string): WrittenRow[] {
  const summary = new Set(summaryRows(rows));
  for (const { task, trial, place } of summary) {
    const row = `${file}, ${place}: "${task}" looks like a summary of the rows above it`;
    if (trial !== '') throw new InputError(`${row}. Delete the row or, if it is a task, move it up.`);
    console.error(`${row}, and is left out.`);
  }
  return rows.filter((row) => !summary.has(row));
}

/** Refuses an id that has lost what told it from others, since two tasks would then count as one. */
function readId(id: string, column: string, where: string): string {
  const refuse = (problem: string): never => {
    throw new InputError(`${where}: ${column} ${problem}`);
  };
  if (id === '') refuse('is empty');
  if (id.includes('\uFFFD')) refuse('has a character that is not UTF-8. Save the file with the encoding UTF-8.');
  if (ROUNDED_ID.test(id)) refuse(`${id} is a long number that was rounded. Save the column as text.`);
  return id.normalize('NFC');
}

// A reward is at most 1, so a comma in it can only be a decimal mark.
function readReward(cell: string, where: string): number | null {
  if (NO_REWARD.test(cell)) return null;
  const [, digits, percentSign] = NUMBER.exec(cell.replace(',', '.').replace('−', '-')) ?? [];
  const reward = Number(digits) / (percentSign ? 100 : 1);
  if (reward >= -1 && reward <= 1) return reward;
  throw new InputError(`${where}: the reward ${JSON.stringify(cell.slice(0, 40))} ${REWARD_RULE}`);
}

function readTrials(rows: WrittenRow[], file: string): TrialResult[] {
  const places = new Map<string, string>();
  return rows.map((row) => {
    const where = `${file}, ${row.place}`;
    const task = readId(row.task, 'task_id', where);
    if (row.trial !== null) {
      const name = `trial ${JSON.stringify(readId(row.trial, 'trial', where))} of task ${JSON.stringify(task)}`;
      const earlier = places.get(name);
      if (earlier) throw new InputError(`${where}: ${name} is already at ${earlier}`);
      places.set(name, row.place);
    }
    return { task, reward: readReward(row.reward, where) };
  });
}

/** Reads another harness's results, with task_id, trial and reward: CSV, a JSON list as tau-bench's, or JSON Lines. */
export async function readResultsFile(file: string): Promise<TrialResult[]> {
  const bytes = await readInputFile(file);
  const text = new TextDecoder().decode(bytes);
  const isJson = /^\s*(\{|\[\s*[{\]])/.test(text);
  const rows = isJson ? jsonResults(text, file) : withoutSummary(csvResults(bytes, file), file);
  if (rows.length === 0) throw new InputError(`${file}: has a header but no results`);
  return readTrials(rows, file);
}
