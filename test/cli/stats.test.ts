import { execSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { jsonRecords } from '../../server/cli/json-records.ts';
import { statsCommand } from '../../server/cli/results/stats.ts';
import { InputError } from '../../server/contracts/index.ts';
import { BIN } from '../support/processes.ts';

const folder = await mkdtemp(join(tmpdir(), 'gatewright-stats-'));
afterAll(() => rm(folder, { recursive: true }));

async function stats(content, flags = ['--json']) {
  const file = join(folder, content === null ? 'missing' : 'results');
  if (content !== null) await writeFile(file, content);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  try {
    await statsCommand.parseAsync([file, ...flags], { from: 'user' });
    return log.mock.lastCall[0];
  } finally {
    log.mockRestore();
  }
}

const REWARDS = { a: [1, 1], b: [1, 0.5], c: [0, 0.25] };
const records = Object.entries(REWARDS).flatMap(([task, rewards]) =>
  rewards.map((reward, trial) => ({ task_id: task, trial, reward })),
);
const CSV = `task_id,trial,reward\n${records.map((record) => Object.values(record)).join('\n')}\n`;
const JSON_LINES = records.map((record) => JSON.stringify(record)).join('\r\n');

test('it prints the mean of the task means, its error and the pass curves', async () => {
  const text = await stats(CSV, []);
  expect(text).toMatch(/Mean reward +0\.625\nStandard error +0\.2602\nPass rate +50\.0%/);
  expect(text).toMatch(/2 │ +0\.667 │ +0\.333 │ +3/);
});

test.each([
  ['semicolons and decimal commas', CSV.replaceAll(',', ';').replaceAll('.', ',')],
  ['tabs', CSV.replaceAll(',', '\t')],
  ['other letter case', CSV.replace('task_id,trial,reward', 'Task ID, Trial, REWARD')],
  ['a byte-order mark and CRLF', `\uFEFF${CSV.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${CSV.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['empty rows', CSV.replaceAll('\n', '\n\n,,\n')],
  ['a title', `[Draft] Results; "airline", May\n\n${CSV}`],
  ['quoted decimal commas and percentages', CSV.replace('0.5', '"0,5"').replace('0.25', '25%')],
  ['other columns', CSV.replace(/^(?=.)/gm, 'note,')],
  ['no trial column', CSV.replace(/,(trial|\d),/g, ',')],
  ['a header that is repeated', CSV.replace('b,0', 'task_id,trial,reward\nb,0')],
  ['summary rows with no trial', `${CSV}Average,,0.625\nGrand Total,,3.75\n`],
  ['a last task named "sum"', CSV.replaceAll('c,', 'sum,')],
  ['ids of 19 digits', CSV.replace(/^[abc],/gm, (id) => `12345678901234567${id.charCodeAt(0)},`)],
  ['an accent written in two ways', CSV.replace('a,0', '\u00e9,0').replace('a,1', 'e\u0301,1')],
  ['a legacy encoding outside the ids', Buffer.from(CSV.replace(/^(?=.)/gm, 'café,'), 'latin1')],
  [
    'JSON with no trials, and a last task named "max"',
    JSON_LINES.replace(/"trial":\d,/g, '').replaceAll('"c"', '"max"'),
  ],
  ['JSON Lines', `${JSON_LINES}\r\n\r\n`],
  ['JSON ids of 19 digits', JSON_LINES.replace(/"([abc])"/g, (_, id) => `12345678901234567${id.charCodeAt(0)}`)],
  ["Python's NaN and Infinity", `[${JSON_LINES.replaceAll('}', ', "cost": NaN, "low": -Infinity},').slice(0, -1)}]`],
  ['tau-bench JSON', `\uFEFF${JSON.stringify(records.map((record) => ({ ...record, info: {}, traj: [] })))}`],
])('a file with %s gives the same result', async (_, content) => {
  expect(await stats(content)).toBe(await stats(CSV));
});

test.each(['task_id,trial,reward\na,0,1\na,1,\n', '[{"task_id": 1, "reward": 1}, {"task_id": 1.0, "reward": NaN}]'])(
  'an empty reward is unscored, never 0 (%#)',
  async (content) => {
    expect(JSON.parse(await stats(content))).toMatchObject({
      scored: 1,
      unscored: 1,
      meanReward: 1,
      standardError: null,
      meanBounds: { low: 0.5, high: 1 },
    });
  },
);

test.each([
  [null, 'no such file'],
  ['', 'found no header row'],
  ['task,score\na,1', 'with the columns task_id and reward'],
  ['task_id,trial,reward\n', 'no results'],
  ['task_id,reward,Reward\na,1,0', 'the column "reward" twice'],
  [`${CSV}d,0,good`, 'line 8: the reward "good" must be a number'],
  [`${CSV}d,0,85`, 'line 8: the reward "85" must be a number from -1 to 1'],
  [`${CSV}d,0,0,5`, 'line 8: has more cells than the header'],
  [`${CSV}d,0`, 'line 8: has only 2 of the 3 cells'],
  [`${CSV},0,1`, 'line 8: task_id is empty'],
  [`${CSV}a,1,0`, 'line 8: trial "1" of task "a" is already at line 3'],
  [`${CSV}"d,0,1`, 'Quote Not Closed'],
  ['[{"task_id": 1, "trial": 0}]', 'record 1: reward: must be a number'],
  ['{"results": []}', 'must be a list of results'],
  ['[{"task_id": 1,', 'JSON'],
  ['[{"task_id": 1, "reward": 1},\n{"task_id": 2 "reward": 1}]', 'line 2: each line must be one JSON object, or'],
  [`${JSON_LINES}\n{"task_id": "d", "rew`, 'line 7: each line must be one JSON object'],
  ['{"task_id": 1, "reward": Infinity}', 'line 1: the reward "Infinity" must be a number'],
  ['task_id,reward\na,1\nb,0\nc,0\nAverage,0.333', 'line 5: "Average" looks like a summary'],
  ['task_id,reward\na,1\nb,0\nMean reward:,0.5\nSaved in May,', 'line 4: "Mean reward:" looks like a summary'],
  [`${CSV}TOTAL,6,0.625`, 'line 8: "TOTAL" looks like a summary'],
  [Buffer.from('task_id,reward\ncafé,1\ncafè,0', 'latin1'), 'line 2: task_id has a character that is not UTF-8'],
  [Buffer.from('[{"task_id": "café", "reward": 1}]', 'latin1'), 'record 1: task_id has a character that is not UTF-8'],
  ['task_id,reward\n1.23457E+18,1\n1.23457E+18,0', 'line 2: task_id 1.23457E+18 is a long number that was rounded'],
])('a faulty file is refused with its cause (%#)', async (content, cause) => {
  const error = await stats(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
});

test('a folder with no results is refused with a sentence', async () => {
  await writeFile(join(folder, 'results'), CSV);
  await expect(statsCommand.parseAsync([folder], { from: 'user' })).rejects.toThrow('Found no Inspect log, Harbor job');
});

test('any JSON is read as JSON.parse reads it, but with each number as its text', () => {
  const withTextNumbers = (_key, value) => (typeof value === 'number' ? JSON.stringify(value) : value);
  const record = fc.record({ value: fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\1e-.\n', 'NaN') }) });
  const property = fc.property(fc.array(record, { minLength: 1 }), (list) => {
    const expected = JSON.parse(JSON.stringify(list), withTextNumbers);
    for (const text of [JSON.stringify(list, null, 2), list.map((each) => JSON.stringify(each)).join('\n')]) {
      expect(jsonRecords(text, 'file').map(({ value }) => value)).toEqual(expected);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a table can come through a pipe', async () => {
  const command = `cat | "${process.execPath}" "${BIN}" stats /dev/stdin --json`;
  expect(JSON.parse(execSync(command, { input: CSV }))).toEqual(JSON.parse(await stats(CSV)));
});
