import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { baselineCalls, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { scripted, scriptedTeam } from '../support/model-server.ts';
import { onlyEpisode } from '../support/outside.ts';
import { BIN, cleanEnvironment, freePort, startProcess, tempFolder, until } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

const NIGHT = 'night-shift-cover';
const tenant = await newTenant();
const calls = await baselineCalls(tenant, NIGHT);
const env = cleanEnvironment({ GATEWRIGHT_URL: tenant.url, GATEWRIGHT_API_KEY: tenant.apiKey });

async function run(args, options = {}) {
  const result = await tenant.cli(['run', '--pack', NIGHT, '--json', ...args], options);
  return { ...result, ...JSON.parse(result.stdout || '{}') };
}

test('run shows progress, then gate pass rates, stage means and pass^k for the family', async () => {
  const { code, stdout, stderr } = await tenant.cli(
    `run --pack ${NIGHT} --baseline sloppy --seeds 40 --trials 5`.split(' '),
  );

  expect(code).toBe(0);
  expect(stderr).toContain('200/200 episodes');
  expect(stdout).toContain('scheduling: sloppy (scripted baseline)');
  expect(stdout).toMatch(/All gates\W+\d+\/200\W+\d+\.\d% \(\d/);
  expect(stdout).toMatch(/Stage\W+Weight\W+Mean[^]*0\.40\W+0\.\d{3}/);
  expect(stdout).toMatch(/pass\^k[^]*\b5\W+[01]\.\d{3}\W+0\.\d{3}\W+40/);
});

test.for([
  [['--provider', 'openai'], 'OPENAI_API_KEY', scripted, 'test-model'],
  [['--provider', 'anthropic', '--team'], 'ANTHROPIC_API_KEY', scriptedTeam, 'test-model team'],
])('%j plays a model with the key in %s, and leaves no agent behind', async ([args, variable, policy, agentLabel]) => {
  const { url } = await modelFor(policy(calls));
  const result = await run([...args, '--model', 'test-model', '--base-url', url], {
    env: { [variable]: PROVIDER_KEY },
  });

  expect(result).toMatchObject({ code: 0, familyReports: [{ agentLabel, meanTotal: 1, scripted: false }] });
  expect(await tenant.project('agents { nodes { id } }')).toEqual({ agents: { nodes: [] } });
});

test("a provider's refusal ends the command with its reason", async () => {
  const { url } = await modelFor(scripted(calls));

  expect(await run(['--model', 'test-model', '--base-url', url, '--seeds', '100'])).toMatchObject({
    code: 2,
    errors: [expect.stringContaining('401')],
  });
});

test("--exec starts the user's command for each episode, without the API key", async () => {
  const file = join(tempFolder(), 'calls.json');
  writeFileSync(file, JSON.stringify(calls));
  const command = `node test/client/replay-agent.js ${file}`;
  const result = await run(['--exec', command, '--label', 'mine', '--trials', '3', '--concurrency', '2']);

  expect(result).toMatchObject({
    code: 0,
    familyReports: [{ agentLabel: 'mine', meanTotal: 1, progress: { scored: 3 } }],
  });
  expect(result.stderr).toContain(
    'Settings: GATEWRIGHT_EPISODE_TOKEN,GATEWRIGHT_INSTRUCTION,GATEWRIGHT_MCP_URL,GATEWRIGHT_URL\n',
  );
});

test("a command's exit 75 is a provider's fault, and a typing error cancels the run", async () => {
  expect(await run(['--exec', 'exit 75'])).toMatchObject({
    code: 2,
    familyReports: [{ unscored: [{ cause: 'PROVIDER' }] }],
  });
  expect(await run(['--exec', 'pyhton agent.py', '--seeds', '50'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('could not start `pyhton agent.py`'),
  });
  expect((await tenant.project('runs(first: 1) { nodes { status progress { scored } } }')).runs.nodes).toEqual([
    { status: 'CANCELLED', progress: { scored: 0 } },
  ]);
});

test('a script that has played keeps its score, even if its last line is no command', async () => {
  const file = join(tempFolder(), 'calls.json');
  writeFileSync(file, JSON.stringify(calls));
  const result = await run(['--exec', `node test/client/replay-agent.js ${file}; no-such-command`]);

  expect(result).toMatchObject({ code: 0, familyReports: [{ meanTotal: 1 }] });
});

test('a program that fails at its first import stops the run, and shows its error', async () => {
  const result = await run(['--exec', `node -e "require('no-such-package')"`, '--seeds', '50']);

  expect(result).toMatchObject({
    code: 2,
    run: { status: 'STOPPED', progress: { scored: 0, unscored: 3 } },
    errors: [expect.stringContaining("Cannot find module 'no-such-package'")],
  });
});

test('a crash in mid-episode is scored as it stands, and keeps its exit code and last output without secrets', async () => {
  const [listTools] = readFileSync('docs/agents.md', 'utf8').match(/^rpc\(\) [^]*?tools\/list.*/m);
  const leaks = 'echo "$GATEWRIGHT_EPISODE_TOKEN $SHOP_API_KEY postgres://me:hunter2@db/shop" >&2';
  const command = `${listTools} > /dev/null; seq 2000 >&2; ${leaks}; kill -SEGV $$`;
  const result = await run(['--exec', command], { env: { SHOP_API_KEY: 'a-secret-of-the-shop' } });
  const { total, exit } = await onlyEpisode(tenant, result);

  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('failed in 1') });
  expect([total, exit.code, exit.output.length]).toEqual([0, 139, 4000]);
  expect(exit.output).toMatch(/\n2000\n\[hidden\] \[hidden\] postgres:\/\/me:\[hidden\]@db\/shop$/);
});

test("the manual's plain JSON-RPC calls play an episode", async () => {
  const [, script] = /^```bash\n(.*?)^```/ms.exec(readFileSync('docs/agents.md', 'utf8'));
  const { steps, exit } = await onlyEpisode(tenant, await run(['--exec', script]));

  expect(steps.nodes).toMatchObject([{ tool: 'finish', arguments: { status: 'blocked' } }]);
  expect(exit).toEqual({ code: 0, output: expect.stringContaining('"isError":false') });
});

test('Ctrl-C cancels the run and ends what its commands started', async () => {
  const marker = join(tempFolder(), 'pid');
  const args = [BIN, 'run', '--pack', NIGHT, '--exec', `sleep 600 & echo $! > ${marker}; echo Playing; wait`];
  const command = await startProcess(process.execPath, args, /runs\/(run_\w+)[^]*Playing/, { env });

  expect(await command.stop('SIGINT')).toBe(2);
  expect(await tenant.run(command.match[1])).toMatchObject({ status: 'CANCELLED', progress: { scored: 0 } });
  const status = `/proc/${readFileSync(marker, 'utf8').trim()}/status`;
  await until(() => !existsSync(status) || readFileSync(status, 'utf8').includes('zombie'));
});

test("the trainer's example collects a group of eight rollouts with their rewards", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/rollouts.js', tenant.slug, 'demo'], {
    env,
  });
  const group = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  expect(group.map(({ trial }) => trial).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  expect(new Set(group.map(({ reward }) => reward)).size).toBe(2);
});

test.for([
  [['--seeds', '1.5'], /--seeds.*whole number from 1/],
  [['--provider', 'anthropic'], /--provider needs --model/],
  [['--baseline', 'nop', '--model', 'm'], /only one of --baseline and --model/],
  [['--model', 'm'], /Set OPENAI_API_KEY/],
  [['--record-model', 'http://127.0.0.1:9/v1'], /--record-model needs --exec/],
  [['--exec', 'true', '--record-model', 'localhost:11434'], /--record-model.*http or https address/],
  [['--exec', 'true', '--token-budget', '5'], /--token-budget needs --record-model/],
  [['--chat-url', 'http://127.0.0.1:9/v1', '--cost-budget', '5'], /needs --input-price and --output-price/],
  [['--agent', 'nobody'], /no agent "nobody"/],
  [['--pack', './nowhere'], /\.\/nowhere does not exist/],
  [['--project', 'other'], /Give --project as one of org-\w+\/demo/],
  [['--floor', 'speed=1'], /METRIC=VALUE/],
])('%j is an error that names the cause', async ([args, message]) => {
  expect(await run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('a wrong address or key is one clear line', async () => {
  const url = `http://127.0.0.1:${await freePort()}`;

  expect((await run([], { env: { GATEWRIGHT_URL: url } })).stderr).toMatch(
    /^gatewright: No Gatewright server answered at .*ECONNREFUSED.*\n$/,
  );
  expect((await run([], { env: { GATEWRIGHT_API_KEY: 'wrong' } })).stderr).toBe(
    'gatewright: This API key is unknown, revoked or expired.\n',
  );
});
