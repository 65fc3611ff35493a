import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { statsCommand } from '../../server/cli/stats.ts';
import { InputError } from '../../server/contracts/index.ts';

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
  ['tau-bench JSON', `\uFEFF${JSON.stringify(records.map((record) => ({ ...record, info: {}, traj: [] })))}`],
])('a file with %s gives the same result', async (_, content) => {
  expect(await stats(content)).toBe(await stats(CSV));
});

test('an empty reward is unscored, never 0', async () => {
  expect(JSON.parse(await stats('task_id,trial,reward\na,0,1\na,1,\n'))).toMatchObject({
    scored: 1,
    unscored: 1,
    meanReward: 1,
    standardError: null,
    meanBounds: { low: 0.5, high: 1 },
  });
});

test.each([
  [null, 'no such file'],
  ['', 'found no header row'],
  ['task,score\na,1', 'with the columns task_id and reward'],
  ['task_id,trial,reward\n', 'no results'],
  ['task_id,reward,Reward\na,1,0', 'the column "reward" twice'],
  [`${CSV}d,0,good`, 'line 8: the reward "good" must be a number'],
  [`${CSV}d,0,85`, 'line 8: the reward "85" must be a number from -1 to 1'],
  [`${CSV}d,0,0,5`, 'line 8: has more cells than the header'],
  [`${CSV}d,0`, 'line 8: has 2 cells'],
  [`${CSV},0,1`, 'line 8: task_id is empty'],
  [`${CSV}a,1,0`, 'line 8: trial "1" of task "a" is already at line 3'],
  [`${CSV}"d,0,1`, 'Quote Not Closed'],
  ['[{"task_id": 1, "trial": 0}]', 'record 1: reward: must be a number'],
  ['{"results": []}', 'must be a list of results'],
  ['[{"task_id": 1,', 'JSON'],
])('a faulty file is refused with its cause (%#)', async (content, cause) => {
  const error = await stats(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
});
