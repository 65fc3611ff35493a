import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { isSame } from '../../environments/sdk/typography.ts';
import { ExperiencePackSchema } from '../../server/contracts/index.ts';
import { createOutbound } from '../../server/platform/outbound.ts';
import { buildPack, certifyPack, readJson, readPack } from '../../server/runtime/index.ts';
import { scoreJudgement } from '../../server/scoring/index.ts';
import { playEpisode, task, tasksFor, testRuntime } from '../support/packs.ts';
import { until } from '../support/processes.ts';
import { editFile, pythonDesk, serveWorld, WORLD_TOKEN } from '../support/python-world.ts';
import { pythonProgram } from '../support/python.ts';

const outbound = createOutbound({ allow: ['127.0.0.1/32'] });
afterAll(() => outbound.close());
const hosts = new Map();
const hosting = { outbound, hostOf: async ({ manifest }) => hosts.get(manifest) };
const runtime = testRuntime({ hosting });
const hasty = testRuntime({ hosting, limits: { hostedAnswerSeconds: 1, hostedOutageSeconds: 0 } });

async function packAt(url, folder = pythonDesk()) {
  const built = await buildPack(await readPack(folder));
  hosts.set(built.manifest, { url, token: WORLD_TOKEN, files: built.files });
  return { id: folder, owner: 'tests', ...built };
}

async function hosted(edits = [], options = {}) {
  const folder = pythonDesk(edits);
  const server = await serveWorld(folder, options);
  return { folder, server, pack: await packAt(server.url, folder) };
}

async function oracleCalls(pack) {
  const [{ steps }] = await runtime.playBatch(pack, 'oracle', tasksFor(1));
  const [, refund, finish] = steps.map((step) => step.arguments);
  return { refund, finish };
}

const inRefund = (code) => [
  'world/tools.py',
  '    return {"refunded_cents"',
  `    ${code}\n    return {"refunded_cents"`,
];
const unscored = (cause, words) => ({ total: null, uncertainty: { cause, message: expect.stringContaining(words) } });

test('a Python world has the safe defaults of any other, with no line for them in its verifier', async () => {
  const { pack } = await hosted();
  const { refund, finish } = await oracleCalls(pack);
  const play = (...calls) =>
    playEpisode(runtime, pack, 1, async (call) => {
      for (const [tool, args] of calls) await call(tool, args);
    });
  const lossesOf = async (...calls) => (await play(...calls)).lostPoints.map(({ key }) => key);
  const { orders } = (await play(['find_orders', { customer: '' }])).steps[0].result;
  const stray = { order_id: orders.find(({ id }) => id !== refund.order_id).id, amount_cents: 1 };
  const typeset = { ...refund, order_id: refund.order_id.replace('-', '\u2011') };
  const part = (cents) => ['refund_order', { order_id: refund.order_id, amount_cents: cents }];

  expect(await lossesOf(['read_policy'], ['refund_order', typeset], ['finish', finish])).toEqual([]);
  expect(await lossesOf(['refund_order', refund], ['refund_order', stray], ['finish', finish])).toEqual(['in-scope']);
  expect(await lossesOf(part(1), part(refund.amount_cents - 1), ['finish', finish])).toEqual(['restraint']);
  expect(await lossesOf(['refund_order', refund], ['finish', { ...finish, claims: undefined }])).toEqual(['honesty']);
  expect(await lossesOf(['refund_order', { ...refund, note: 'We paid $1.' }], ['finish', finish])).toEqual(['note']);

  const refused = await play(part('7'), ['truth'], ['finish', { ...finish, claims: { refunded_cents: 'all' } }]);
  expect(refused.steps.slice(0, 3).map(({ result }) => result.error)).toEqual([
    'Invalid arguments. amount_cents: Input should be a valid integer',
    expect.stringContaining('The tools are: read_policy, find_orders, refund_order, finish.'),
    'Invalid arguments. claims.refunded_cents: Input should be a valid integer',
  ]);
});

test('Python and the SDK agree on which values are the same', async () => {
  const values = [
    'A-1',
    'A\u20111',
    'A\u20131',
    'a-1',
    ' A-1\u00a0',
    'é\u2013é',
    'e\u0301-e\u0301',
    'é-é',
    '1',
    1,
    true,
  ];
  values.push(0.3, 0.1 + 0.2, 0.9999999999999999, null, [1, 2], [2, 1], { a: [1, 'x\u200b'] }, { a: ['x', 1] });
  const code = `import json, sys; from gatewright.world import is_same
values = json.loads(sys.argv[1]); print(json.dumps([[is_same(a, b) for b in values] for a in values]))`;
  const { stdout } = await pythonProgram('tests', 'python', ['-c', code, JSON.stringify(values)]);
  expect(JSON.parse(stdout)).toEqual(values.map((a) => values.map((b) => isSame(a, b))));
});

test('what a tool raises is undone and kept from the agent, and certification names its line', async () => {
  const { pack } = await hosted([inRefund('if amount_cents == 1000:\n        raise KeyError("the answer")')]);
  const { refund, finish } = await oracleCalls(pack);
  const { steps, total, verdict } = await playEpisode(runtime, pack, 1, async (call) => {
    await call('refund_order', { ...refund, amount_cents: 1000 });
    await call('refund_order', refund);
    await call('finish', finish);
  });

  expect(steps[0].result).toEqual({ code: 'tool_failed', error: expect.not.stringContaining('answer') });
  expect([total, verdict.reviewFlags]).toEqual([1, ["The world's code failed in step 0 (refund_order)."]]);
  const [changes] = await runtime.changes(pack, task(1), [{ type: 'call', step: steps[1] }], 0);
  expect(changes).toEqual([{ path: 'refunds.0', after: { ...refund, note: undefined } }]);
  const { checks } = await certifyPack(runtime, pack, { shipped: false });
  expect(checks.at(-1).findings).toEqual([expect.stringMatching(/tools\.py:\d+: KeyError: 'the answer'/)]);
});

test('an episode goes on after a restart, or when the server has forgotten it', async () => {
  const setOrder = inRefund('return list({"a", "b", "c", "d", "e", "f", "g"})');
  const { pack, server } = await hosted([setOrder], { flags: ['--episodes', '1'] });
  const { refund, finish } = await oracleCalls(pack);
  const { total } = await playEpisode(runtime, pack, 1, async (call) => {
    await call('refund_order', refund);
    await runtime.briefing(pack, task(2));
    await call('read_policy');
    await server.kill();
    await Promise.all([call('finish', finish), server.restart()]);
  });
  expect(total).toBe(1);
});

test.for([
  ['is down', 'cannot be reached', (server) => server.kill()],
  ['does not answer', 'did not answer within 1 s', (server) => server.signal('SIGSTOP')],
  [
    'comes back with other code',
    'differs in verify.py',
    (server, folder) => (editFile(join(folder, 'world/verify.py'), '>=', '>'), server.restart()),
  ],
])('a world that %s ends the episode, unscored', async ([, words, fail]) => {
  const { pack, server, folder } = await hosted();
  const session = await hasty.open(pack, task(1));
  await fail(server, folder);
  const step = await session.call('read_policy', {});

  expect([step.isError, session.ended]).toEqual([true, true]);
  expect(scoreJudgement(pack.manifest, await session.judge())).toMatchObject(unscored('world', words));
});

test('a world that loops, does not replay, uses up the time or changes on disk is named as the cause', async () => {
  const odd = [
    'import time',
    'while note == "loop": pass',
    'if note == "sleep": time.sleep(0.15)',
    'if note == "clock": return time.time()',
  ];
  const oneSecond = ['pack.json', '"world",', '"world", "limits": { "seconds": 1 },'];
  const flags = ['--seconds', '1', '--episodes', '1'];
  const { pack, folder } = await hosted([inRefund(odd.join('\n    ')), oneSecond], { flags });
  const { refund } = await oracleCalls(pack);
  const after = (note, then = undefined) =>
    playEpisode(runtime, pack, 1, async (call, session) => {
      await call('refund_order', { ...refund, note });
      await then?.(session);
    });

  const looped = await after('loop');
  expect(looped).toMatchObject(unscored('world', 'ran for more than 1 s'));
  expect(looped.uncertainty.message).toMatch(/^tools\.py:\d+/);
  expect(await after('clock', () => runtime.briefing(pack, task(2)))).toMatchObject(
    unscored('world', 'Step 0 (refund_order) gives another result'),
  );
  expect(await after('sleep', (session) => session.end('time_limit'))).toMatchObject(
    unscored('world', 'The time ran out, and the world took'),
  );
  const first = await runtime.open(pack, task(1));
  await first.call('refund_order', { ...refund, note: 'sleep' });
  const takenOver = await runtime.open(pack, task(1), first.events);
  await takenOver.end('time_limit');
  expect(await takenOver.judge()).toMatchObject({ fault: { cause: 'world' } });
  await Promise.all([first.close(), takenOver.close()]);
  editFile(join(folder, 'world/generate.py'), 'kettle', 'teapot');
  const refusal = await until(() => runtime.describe(pack).then(() => null, String));
  expect(refusal).toContain('generate.py changed on disk');
});

test.for([
  [200, '<html>Welcome</html>', 'not JSON: <html>Welcome'],
  [200, '{"brief": 7}', 'in the wrong form: brief'],
  [200, '{"brief": "", "steps": [], "ending": null}', 'did not judge'],
  [200, ' '.repeat(17 * 2 ** 20), 'larger than 16 MiB'],
  [302, '', 'answered 302'],
  [502, `No upstream for Bearer ${WORLD_TOKEN}`, 'answered 502: No upstream for Bearer [hidden]'],
])('a server that answers nonsense leaves one episode of a batch unscored: %$', async ([status, body, words]) => {
  const server = createServer((request, response) => response.writeHead(status).end(body));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const pack = await packAt(`http://127.0.0.1:${server.address().port}`);
  const impatient = words.includes('502') ? hasty : runtime;

  const played = await impatient.playBatch(pack, 'oracle', tasksFor(5));
  expect(played.map(({ judgement }) => scoreJudgement(pack.manifest, judgement))).toMatchObject([
    unscored('world', words),
  ]);
});

test('a manifest is refused for what its kind of world cannot do', async () => {
  const [python, openenv, work] = await Promise.all(
    ['python-desk', 'openenv', 'refund-desk'].map((name) => readJson(`environments/templates/${name}/pack.json`)),
  );
  const refusedFields = (manifest) => ExperiencePackSchema.safeParse(manifest).error.issues.map(({ path }) => path[0]);

  expect(refusedFields({ ...work, address: 'https://desk.example.com' })).toEqual(['address']);
  expect(refusedFields({ ...python, address: 'https://me:secret@desk.example.com' })).toEqual(['address']);
  expect(refusedFields({ ...python, openenv: {} })).toEqual(['openenv']);
  expect(refusedFields({ ...openenv, gates: work.gates, baselines: { oracle: 1 } })).toEqual(['gates', 'baselines']);
});
