import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { baselineCalls, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { scripted } from '../support/model-server.ts';
import { BIN, cleanEnvironment, startProcess, tempFolder, until } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

const NIGHT = 'night-shift-cover';
const HOSTILE = '<script>alert(1)</script>"&';
const tenant = await newTenant();
const calls = await baselineCalls(tenant, NIGHT);
const cwd = tempFolder('suite');

function suiteFile(name, text) {
  writeFileSync(join(cwd, `${name}.yaml`), typeof text === 'string' ? text : JSON.stringify({ name, ...text }));
  return `${name}.yaml`;
}
const cli = (...args) => tenant.cli(args, { cwd });

async function storedAgent(name, policy, fields = {}) {
  const model = await modelFor(policy, { name, inputPricePerMillion: 1000, outputPricePerMillion: 0, ...fields });
  await tenant.mutate('agentCreate', { projectId: tenant.projectId, kind: 'AGENT', ...model.agent });
  return model;
}

test('one file leads to a leaderboard: a run for each agent, each pack with its own levels and seeds', async () => {
  const file = suiteFile(
    'nightly',
    `\uFEFFname: nightly\r
trials: 2
packs:
  - { key: ${NIGHT}, seeds: 8 }
  - { key: returns-call, levels: [2, 3], seeds: 2, heldOut: true }
agents: [{ baseline: nop }, { baseline: oracle }, { baseline: sloppy }]`,
  );
  const { code, stdout } = await cli('suite', file, '--json');
  const { runs, leaderboard } = JSON.parse(stdout);

  expect(code).toBe(0);
  expect(runs).toMatchObject(Array(3).fill({ tags: ['nightly'], progress: { scored: 24 } }));
  expect(leaderboard).toMatchObject({ sharedTasks: 12, k: 2, leftOut: [] });
  expect(leaderboard.standings.map(({ rank, run }) => `${rank} ${run.agentLabel}`)).toEqual([
    '1 oracle',
    '2 sloppy',
    '3 nop',
  ]);
  expect(leaderboard.standings[0].slices.map(({ level, figures }) => [level, figures.tasks]).sort()).toEqual([
    [1, 8],
    [2, 2],
    [3, 2],
  ]);
  const heldOut = await tenant.episodes(runs[0].id, 'seed', { level: 3, minSeed: 2_000_000_002 });
  expect(heldOut).toEqual(Array(2).fill({ seed: 2_000_000_002 }));
});

test('a leaderboard ranks on shared tasks, and says what it left out', async () => {
  const tags = ['uneven'];
  await tenant.play({ packs: [NIGHT], seedCount: 6, tags });
  await tenant.play({ packs: [NIGHT], seedCount: 4, baseline: 'nop', tags });
  await tenant.play({ packs: [NIGHT], firstSeed: 50, seedCount: 3, baseline: 'sloppy', tags });
  const { stdout } = await cli('leaderboard', '--tag', 'uneven');

  expect(stdout).toContain('2 agents, on 4 shared tasks');
  expect(stdout).toContain('oracle (scripted baseline): Left out: 2 tasks that another agent has no score on.');
  expect(stdout).toContain('sloppy (scripted baseline): Not ranked');
});

test("floors, overrides and estimates apply to model agents, and the page holds none of the runs' private text", async () => {
  const play = scripted(calls);
  const model = await storedAgent('clerk', play, { systemPrompt: 'A private prompt.' });
  const file = suiteFile('models', {
    packs: [{ key: NIGHT, seeds: 2 }],
    agents: [{ agent: 'clerk' }, { agent: 'clerk', label: HOSTILE, systemPrompt: 'Be brief.' }, { baseline: 'nop' }],
    budget: { costUsd: 100 },
    floors: { passed: 0.9 },
  });
  const before = await cli('suite', file, '--dry-run');
  expect(before.stdout).toContain(`clerk has no earlier cost on ${NIGHT}.`);
  expect(model.requests).toEqual([]);

  const { code, stdout } = await cli('suite', file, '--json', '--html', 'board.html');
  const { runs, failures, leaderboard } = JSON.parse(stdout);
  const html = readFileSync(join(cwd, 'board.html'), 'utf8');
  const episodes = await tenant.episodes(runs[0].id, 'lostPoints { reasons { message } }');
  const reasons = episodes.flatMap(({ lostPoints }) =>
    lostPoints.flatMap((loss) => loss.reasons.map(({ message }) => message)),
  );

  // The stand-in repeats the calls that solve seed 1, so it fails seed 2.
  expect({ code, failures: failures.length }).toEqual({ code: 1, failures: 2 });
  expect(leaderboard.standings.slice(0, 2).map(({ rank }) => rank)).toEqual([1, 1]);
  expect(await tenant.run(runs[1].id, 'costBudgetUsd agentSettings { systemPrompt }')).toEqual({
    costBudgetUsd: 50,
    agentSettings: { systemPrompt: 'Be brief.' },
  });
  expect(html).toContain('&lt;script&gt;alert(1)&lt;/script&gt;&quot;&amp;');
  expect(html).toContain('<circle');
  expect(html).not.toMatch(/<script|src=|href=|http:|https:/);
  expect(reasons).not.toEqual([]);
  for (const text of [
    'private prompt',
    'Be brief',
    '127.0.0.1',
    PROVIDER_KEY,
    'test-model',
    tenant.slug,
    runs[0].id,
    ...reasons,
  ]) {
    expect(html).not.toContain(text);
  }

  const { estimates } = JSON.parse((await cli('suite', file, '--dry-run', '--json')).stdout);
  expect(estimates[0]).toEqual({
    agent: 'clerk',
    episodes: 2,
    costUsd: expect.closeTo(runs[0].usage.costUsd),
    packsWithoutBasis: [],
  });
});

test.for(['SIGINT', 'SIGKILL'])('after %s the same command goes on, and plays nothing twice', async (signal) => {
  const play = scripted(calls);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const afterFirstEpisode = async (conversation) => {
    if (model.requests.length > calls.length) await released;
    return play(conversation);
  };
  const model = await storedAgent(signal, afterFirstEpisode, { concurrency: 1 });
  const file = suiteFile(signal, { trials: 2, packs: [{ key: NIGHT, seeds: 1 }], agents: [{ agent: signal }] });
  const env = cleanEnvironment({ GATEWRIGHT_URL: tenant.url, GATEWRIGHT_API_KEY: tenant.apiKey });
  const first = await startProcess(process.execPath, [BIN, 'suite', file], /runs\/(run_\w+)/, { env, cwd });
  await until(() => model.requests.length > calls.length);
  await first.stop(signal);
  release();

  const { runs } = JSON.parse((await cli('suite', file, '--json')).stdout);
  expect(runs).toMatchObject([{ status: 'COMPLETED', progress: { scored: 2 } }]);
  // A cancel loses the one call that was under way.
  expect(model.requests).toHaveLength(2 * calls.length + (signal === 'SIGINT' ? 1 : 0));
  const again = JSON.parse((await cli('suite', file, '--json')).stdout);
  expect(again.runs[0].id).not.toBe(runs[0].id);
});

test("after each kill, a command's episode that was under way is played again", async () => {
  const [script, begun, go] = ['calls.json', 'begun', 'go'].map((name) => join(cwd, name));
  writeFileSync(script, JSON.stringify(calls));
  const play = `node ${resolve('test/client/replay-agent.js')} ${script}`;
  // Until it is told to go, it only waits for the end of the suite that started it.
  const exec = `if [ -e ${go} ]; then ${play}; else touch ${begun}; while kill -0 $PPID; do sleep 0.2; done; fi`;
  const file = suiteFile('killed', { packs: [{ key: NIGHT, seeds: 1 }], agents: [{ exec, label: 'mine' }] });
  const env = cleanEnvironment({ GATEWRIGHT_URL: tenant.url, GATEWRIGHT_API_KEY: tenant.apiKey });
  for (let kills = 0; kills < 2; kills++) {
    const suite = await startProcess(process.execPath, [BIN, 'suite', file], /runs\/(run_\w+)/, { env, cwd });
    await until(() => existsSync(begun));
    await suite.stop('SIGKILL');
    rmSync(begun);
  }
  writeFileSync(go, '');

  const { runs } = JSON.parse((await cli('suite', file, '--json')).stdout);
  expect(await tenant.episodes(runs[0].id, 'total')).toEqual([{ total: 1 }]);
});

test.for([
  [{ agents: [{ baseline: 'oracle' }, { baseline: 'pay-all' }] }, `"pay-all" cannot play: ${NIGHT} has no baseline`],
  [{ packs: [{ key: 'returns-call', levels: [1, 9], seeds: 1 }] }, 'returns-call has no level 9'],
  [{ agents: [{ agent: 'clerk', systemPrompt: 'Be brief.' }] }, 'agents[0]: needs a label'],
  [{ floors: { hardrule: 1 } }, 'floors has "hardrule"'],
])('a suite with %j starts nothing, and names the cause', async ([fields, cause]) => {
  const file = suiteFile('bad', { packs: [{ key: NIGHT, seeds: 1 }], agents: [{ baseline: 'oracle' }], ...fields });

  expect(await cli('suite', file)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(await tenant.project('runs(tags: ["bad"]) { nodes { id } }')).toEqual({ runs: { nodes: [] } });
});
