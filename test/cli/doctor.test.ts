import { expect, test } from 'vitest';
import { modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { inOrder } from '../support/model-server.ts';
import { gatewright, tempFolder } from '../support/processes.ts';

const READ = { calls: [{ tool: 'read_ledger' }], usage: { input: 150, output: 10 } };
const finishAfter = (input) => ({ calls: [{ tool: 'finish' }], usage: { input, output: 10 } });

async function doctor(replies, ...flags) {
  const { url, requests } = await modelFor(inOrder(replies));
  const env = { OPENAI_API_KEY: PROVIDER_KEY, GEMINI_API_KEY: PROVIDER_KEY };
  return { ...(await gatewright(['doctor', '--model', 'm', '--base-url', url, ...flags], { env })), requests };
}

test('doctor tries a sound model in two turns, with the flags of a run', async () => {
  const flags = ['--provider', 'google', '--header', 'X-A: 1', '--header', 'X-B: b:c', '--reasoning-effort', 'low'];
  const { code, stdout, requests } = await doctor([READ, finishAfter(4800)], ...flags);
  expect([code, stdout]).toEqual([0, expect.stringContaining('m is ready for a run')]);
  expect(requests.map(({ headers }) => headers)).toMatchObject(Array(2).fill({ 'x-a': '1', 'x-b': 'b:c' }));
});

test.for([
  [[{ status: 401, message: `Wrong: ${PROVIDER_KEY}` }], { 'first turn': /401: Wrong: \[key\]/ }],
  [[READ, { status: 400, message: 'reasoning is unsupported' }], { 'second turn': /reasoning is unsupported/ }],
  [
    [{ ...READ, calls: [], text: '<tool_call>' }, finishAfter(4096)],
    { 'tool calls': /parser/, context: /OLLAMA_CONTEXT/ },
  ],
  [
    [
      { ...READ, usage: null },
      { status: 400, message: 'prompt is too long' },
    ],
    { context: /not fit/, usage: /budget/ },
  ],
])('doctor says what is wrong with a model (%#)', async ([replies, expected]) => {
  const { code, stdout } = await doctor(replies, '--json');
  const wrong = JSON.parse(stdout).checks.filter(({ ok }) => !ok);
  expect([code, wrong.map(({ name }) => name)]).toEqual([1, Object.keys(expected)]);
  for (const { name, detail } of wrong) expect(detail).toMatch(expected[name]);
});

test.for([
  [['pack', 'play', 'invoice-batch', '--steps', 'package.json/steps.json'], 'gatewright: '],
  [['doctor', '--temperature', '1'], '--temperature needs --model'],
  [['doctor', '--model', 'm', '--base-url', 'http://127.0.0.1:1', '--header', 'top-secret'], '--header must be'],
])('%j is refused', async ([args, message]) => {
  const { code, stderr } = await gatewright(args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('top-secret');
});

test('of a flag that is given twice, the last is used, with a warning', async () => {
  const play = (...flags) => gatewright(['pack', 'play', 'invoice-batch', ...flags], { cwd: tempFolder() });
  const [twice, once] = await Promise.all([play('--seed', '1', '--seed=2'), play('--seed', '2')]);

  expect(twice).toMatchObject({
    code: 0,
    stdout: once.stdout,
    stderr: expect.stringContaining('--seed is given twice'),
  });
  expect(once.stderr).not.toContain('twice');
});
