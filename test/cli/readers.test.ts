import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../server/contracts/index.ts';
import { folderAt } from '../../server/platform/files.ts';
import { parseJson } from '../../server/readers/folder.ts';
import { readResults } from '../../server/readers/index.ts';
import {
  fileWith,
  folderWith,
  harborTrial,
  inspectLog,
  inspectSample,
  tau2Results,
  tau2Simulation,
  trajectory,
  zipOf,
} from '../support/other-results.ts';
import { gatewright } from '../support/processes.ts';

const runsAt = async (path, choices = {}) => (await readResults(await folderAt(path), choices)).map(({ run }) => run);
const runOf = async (content, choices = {}) => (await runsAt(fileWith(content), choices))[0];
const rewardsOf = ({ episodes }) => episodes.map(({ reward }) => reward);
const logOf = (...values) => inspectLog(values.map((value, index) => inspectSample(index + 1, value)));

const LOG = logOf('C', 'I');
const HEADER = { ...LOG, samples: undefined };
const MEMBERS = [
  ['samples/2_epoch_1.json', LOG.samples[1]],
  ['samples/1_epoch_1.json', LOG.samples[0]],
];
const EVAL = await zipOf([...MEMBERS, ['header.json', HEADER]]);

/** A Zstandard frame of one block. A block of type 0 holds its bytes, and one of type 1 repeats a byte `size` times. */
function zstdFrame(bytes, type = 0, size = bytes.length) {
  const blockHeader = Buffer.alloc(3);
  blockHeader.writeUIntLE((size << 3) | (type << 1) | 1, 0, 3);
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]), blockHeader, bytes]);
}
const asZstd = (uncompressedSize, crc32 = 0) => ({ passThrough: true, compressionMethod: 93, uncompressedSize, crc32 });

test("each kind of Inspect's values is its reward, and NaN, an error or a list is no reward", async () => {
  const log = logOf('C', 'P', 'I', 'N', 'Yes', 'no', true, 0.25, '0.75', 'bare NaN', [1], 'B');
  log.samples.push(
    inspectSample(13, 'C', { error: { message: 'Timed out.' } }),
    inspectSample(14, 'C', { limit: { type: 'token' } }),
  );
  const run = await runOf(JSON.stringify(log).replace('"bare NaN"', 'NaN'));
  expect(rewardsOf(run)).toEqual([1, 0.5, 0, 0, 1, 0, 1, 0.25, 0.75, null, null, null, null, 1]);
  expect(run.episodes[12].error).toBe('Timed out.');
});

test("a sample has its calls and attachments, and its model's usage with cached tokens counted once", async () => {
  const older = {
    'lab/model': { input_tokens: 100, output_tokens: 10, total_tokens: 110, input_tokens_cache_read: 50 },
  };
  const { episodes } = await runOf(inspectLog([inspectSample(1, 'C'), inspectSample(2, 'C', { model_usage: older })]));
  expect(episodes[0]).toMatchObject({
    startedAt: '2026-03-09T09:00:00.000Z',
    usage: { inputTokens: 150, outputTokens: 10, costUsd: 0.5 },
  });
  expect(episodes[0].messages[1].calls).toEqual([
    { id: 'c1', tool: 'find_order', arguments: '{"id":1}', result: 'Shipped from Leeds.', isError: false },
  ]);
  expect(episodes[1].usage.inputTokens).toBe(100);
});

test.each([
  ['a byte-order mark and CRLF', () => `\uFEFF${JSON.stringify(LOG, null, 2).replaceAll('\n', '\r\n')}`],
  ['UTF-16', () => Buffer.from(`\uFEFF${JSON.stringify(LOG)}`, 'utf16le')],
  ['the .eval format', () => EVAL],
  [
    'a zip around it, made on a Mac',
    () =>
      zipOf([
        ['logs/A.EVAL', EVAL],
        ['__MACOSX/logs/._A.EVAL', '\0'],
        ['logs/logs.json', {}],
      ]),
  ],
  [
    'a member that is written twice',
    async () => {
      const zip = await zipOf([['samples/X_epoch_1.json', inspectSample(1, 'P')], ...MEMBERS, ['header.json', HEADER]]);
      return Buffer.from(zip.toString('latin1').replaceAll('samples/X', 'samples/1'), 'latin1');
    },
  ],
  [
    'Zstandard in two frames',
    async () => {
      const text = Buffer.from(JSON.stringify(HEADER));
      const frames = Buffer.concat([zstdFrame(text.subarray(0, 20)), zstdFrame(text.subarray(20))]);
      const { crc32 } = await import('node:zlib');
      return zipOf([...MEMBERS, ['header.json', frames, asZstd(text.length, crc32(text))]]);
    },
  ],
])('a log with %s gives the same run', async (_, content) => {
  expect(await runOf(await content())).toEqual(await runOf(LOG));
});

test('a log that is still being written has its samples so far', async () => {
  const run = await runOf(await zipOf([['_journal/start.json', { version: 2, eval: LOG.eval }], MEMBERS[0]]));
  expect(run).toMatchObject({ stopReason: 'Inspect had not finished this log.', episodes: [{ task: '2', reward: 0 }] });
});

test('a choice that the file leaves open is asked for by name, and stats takes the answer', async () => {
  const scores = { match: { value: 'C' }, judge: { value: { tone: 7, facts: 10 } } };
  const file = fileWith(inspectLog([inspectSample(1, null, { scores })]));
  const [open, outside, answered] = await Promise.all(
    [[], ['--score', 'judge.tone'], ['--score', 'judge.tone', '--range', '1..9']].map((flags) =>
      gatewright(['stats', file, '--json', ...flags]),
    ),
  );
  expect(open.stderr).toContain('several scores: match, judge.tone, judge.facts. Choose one with --score');
  expect(outside.stderr).toMatch(/"judge.tone" of task 1 is 7, which is outside 0\.\.1\. .*--range/);
  expect(JSON.parse(answered.stdout)).toMatchObject({ scored: 1, meanReward: 0.75 });
  await expect(runsAt(file, { scores: ['tone'] })).rejects.toThrow('No score is named "tone"');
  await expect(runsAt(file, { scores: ['match'], range: '9..1' })).rejects.toThrow('is not a range');
});

test('a Harbor job is a run for each agent, in which a reward stands in spite of an exception', async () => {
  const exception_info = { exception_type: 'AgentTimeoutError', exception_message: 'Too slow.' };
  const step = (step_name, reward) => ({
    step_name,
    verifier_result: { rewards: { reward } },
    agent_result: { n_input_tokens: 5 },
  });
  const call = { tool_call_id: 'c', function_name: 'bash', arguments: { command: 'ls' } };
  const [terminus, oracle] = await runsAt(
    folderWith({
      'result.json': { id: 'job', n_total_trials: 5 },
      'a/result.json': harborTrial('a', { reward: 1 }, { exception_info }),
      'a/artifacts/broken.json': '{',
      'a/agent/trajectory.json': trajectory([{ source: 'user', message: 'Begin.' }], {
        continued_trajectory_ref: 'more.json',
      }),
      'a/agent/more.json': trajectory(
        [
          { source: 'user', message: 'Begin.', is_copied_context: true },
          { source: 'agent', message: '', tool_calls: [call], observation: { results: [{ content: 'a.txt' }] } },
        ],
        { final_metrics: { total_prompt_tokens: 70 } },
      ),
      'b/results.json': harborTrial('b', null, { exception_info }),
      'c/result.json': harborTrial('c', null, { step_results: [step('one', 1), step('two', 0)] }),
      'd/result.json': harborTrial('a', { reward: 1 }, { agent_info: { name: 'oracle' } }),
      'running/agent/trajectory.json': '{"steps": [',
    }),
  );
  expect(terminus).toMatchObject({
    agent: 'terminus-2 model',
    stopReason: expect.stringContaining('4 of its 5 trials'),
    planned: 4,
  });
  expect(terminus.episodes).toMatchObject([
    {
      reward: 1,
      seconds: 60,
      startedAt: '2026-03-09T09:00:00.000Z',
      usage: { inputTokens: 70 },
      messages: [{ text: 'Begin.' }, { calls: [{ result: 'a.txt' }] }],
    },
    { reward: null, error: 'AgentTimeoutError: Too slow.' },
    { reward: 0.5, usage: { inputTokens: 10, outputTokens: null } },
  ]);
  expect(oracle).toMatchObject({ agent: 'oracle', baseline: 'oracle' });
});

test("in tau2 only an outage is unscored, and the user's calls and usage are not the agent's", async () => {
  const simulations = [
    tau2Simulation('1', 0.9999999),
    tau2Simulation('2', 0),
    tau2Simulation('3', 0, { termination_reason: 'max_steps', reward_info: null }),
    tau2Simulation('10', 0, { termination_reason: 'infrastructure_error' }),
  ];
  const run = await runOf(tau2Results(simulations));
  expect(rewardsOf(run)).toEqual([1, 0, 0, null]);
  expect(run.episodes[1]).toMatchObject({
    reasons: ['The database does not match the expected one.'],
    usage: { inputTokens: 30, costUsd: 0.25 },
    userUsage: { inputTokens: 7, costUsd: 0.5 },
    messages: [{ role: 'system' }, { role: 'user' }, { calls: [{ tool: 'get_line', isError: true }] }],
  });
  const apart = Object.fromEntries(simulations.map((each) => [`simulations/${each.task_id}.json`, each]));
  expect(await runsAt(folderWith({ 'results.json': tau2Results(undefined), ...apart }))).toEqual([run]);
});

const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 0xff, at, at + 1);

test.each([
  ['is not valid JSON', () => JSON.stringify(LOG).slice(0, -9)],
  ['Found no Inspect log', () => ({ name: 'package' })],
  ['holds no samples', () => HEADER],
  ['sample 2: epoch', () => inspectLog([LOG.samples[0], { id: 2, input: '' }])],
  ['may be damaged or cut short', () => EVAL.subarray(0, -30)],
  ['may be damaged or cut short', () => flipped(EVAL, 150)],
  ['unpacks to more than 4 GiB', () => zipOf([['header.json', 'x', asZstd(5 * 1024 ** 3)]])],
  ['is larger than 500 MiB', () => zipOf([['header.json', 'x', asZstd(1024 ** 3)]])],
  // Five gigabytes, in a member that says it has 100 bytes.
  [
    'uncompressed size',
    () =>
      zipOf([['header.json', Buffer.concat(Array(40_000).fill(zstdFrame(Buffer.from(' '), 1, 2 ** 17))), asZstd(100)]]),
  ],
  ['too deep in other archives', async () => zipOf([['a.zip', await zipOf([['b.eval', EVAL]])]])],
  ["Give the job's whole folder", () => ({ id: 'job', n_total_trials: 1 })],
  ['give its folder', () => tau2Results([])],
  ['is continued by itself', () => trajectory([], { continued_trajectory_ref: 'log.json' })],
])('a faulty file is refused: %s', async (cause, content) => {
  const error = await runOf(await content()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
});

test('a trajectory cannot name a file outside its own folder', async () => {
  const folder = folderWith({
    'in/t.json': trajectory([], { continued_trajectory_ref: '../out.json' }),
    'out.json': trajectory([]),
  });
  await expect(runsAt(join(folder, 'in'))).rejects.toThrow('in/out.json, which is missing');
});

test("Python's NaN is read as null, and the same word in a text is left alone", () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', 'NaN', '-Infinity', ' ') });
  const property = fc.property(text, text, (key, value) => {
    const json = `[NaN, ${JSON.stringify({ [key]: value })}, -Infinity]`;
    expect(parseJson(Buffer.from(json), 'file')).toEqual([null, { [key]: value }, null]);
  });
  fc.assert(property, { seed: 1 });
});
