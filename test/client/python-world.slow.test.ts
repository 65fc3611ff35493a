import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { baselineCalls, claim, modelFor } from '../support/agents.ts';
import { callTool } from '../support/gateway.ts';
import { storedJudge } from '../support/judge.ts';
import { scripted } from '../support/model-server.ts';
import { tempFolder } from '../support/processes.ts';
import { editFile, pythonDesk, serveWorld, WORLD_SETTINGS, WORLD_TOKEN } from '../support/python-world.ts';
import { newTenant } from '../support/tenant.ts';

const says = (code, text) => ({ code, stdout: expect.stringContaining(text) });
const complains = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

test('pack new --python writes a world that pack play and run start by themselves', async () => {
  const tenant = await newTenant();
  const cwd = tempFolder();
  const cli = (line, env = {}) => tenant.cli(line.split(' '), { cwd, env: { ...WORLD_SETTINGS, ...env } });

  expect(await cli('pack new ./desk --python')).toMatchObject(says(0, 'pip install'));
  expect(await cli('pack play desk read_policy', { PYTHONPATH: '' })).toMatchObject(complains('Install the SDK'));
  expect(await cli('pack play desk read_policy')).toMatchObject(says(0, 'Refund the price'));
  expect(await cli('run --pack ./desk --seeds 3')).toMatchObject(says(0, 'Mean total: 1.000'));
  expect(await cli('pack publish desk')).toMatchObject(complains('--address'));
  editFile(
    join(cwd, 'desk/world/tools.py'),
    'customer: Annotated[str, "The customer\'s name, or a part of it."]',
    'who',
  );
  expect(await cli('pack check desk')).toMatchObject(complains('"who" of the tool find_orders must be'));
});

test('a published Python world keeps its code and its secret, can move, and is regraded on its next version', async () => {
  const tenant = await newTenant();
  const folder = pythonDesk([['pack.json', '"world",', '"world", "taskCount": 12,']]);
  editFile(join(folder, 'pack.json'), '"max": 0.1', '"max": 0.2');
  // The author's checkout has other line ends than the server's.
  const server = await serveWorld(folder);
  const tools = join(folder, 'world/tools.py');
  writeFileSync(tools, readFileSync(tools, 'utf8').replaceAll('\n', '\r\n'));
  const publish = (url, env = {}, from = folder) =>
    tenant.cli(['pack', 'publish', from, '--address', url], { env: { ...WORLD_SETTINGS, ...env } });

  const unlisted = await serveWorld(folder, { flags: ['--host', '127.0.0.2'] });
  expect(await publish(unlisted.url)).toMatchObject(says(1, '127.0.0.2 is not a public address'));
  expect(await publish(server.url, { GATEWRIGHT_WORLD_TOKEN: 'wrong' })).toMatchObject(says(1, '401'));
  expect(await publish(server.url)).toMatchObject(says(0, 'Published refund-desk@0.1.0'));
  const changed = pythonDesk([['world/verify.py', 'paid >= truth', 'paid > truth']]);
  expect(await publish(server.url, {}, changed)).toMatchObject(complains('a new "version"'));
  editFile(join(changed, 'pack.json'), '0.1.0', '0.2.0');
  expect(await publish(server.url, {}, changed)).toMatchObject(says(1, 'it differs in verify.py'));

  const calls = await baselineCalls(tenant, 'refund-desk');
  const runId = await tenant.startRun({ packs: ['refund-desk'], agentLabel: 'outside' });
  const visit = await claim(tenant, runId);
  await callTool(visit, 0, calls[0]);
  const moved = await serveWorld(folder, { token: `${WORLD_TOKEN}-next` });
  expect(await publish(moved.url, { GATEWRIGHT_WORLD_TOKEN: `${WORLD_TOKEN}-next` })).toMatchObject({ code: 0 });
  await server.kill();
  for (const [index, call] of calls.entries()) if (index > 0) await callTool(visit, index, call);
  await tenant.waitForRun(runId);
  await moved.kill();

  const [episode] = await tenant.episodes(runId, 'id total assurance environmentVersion { address }');
  expect(episode).toMatchObject({ total: 1, assurance: 'ATTESTED', environmentVersion: { address: moved.url } });
  const asked = `{ episode(id: "${episode.id}") { instruction environmentVersion { address } } }`;
  expect((await (await tenant.newKey('VIEWER')).query(asked)).episode.environmentVersion.address).toBeNull();
  expect((await tenant.query(asked)).episode.instruction).toBe(visit.instruction);
  const { stdout: exported } = await tenant.cli(['export', '--episode', episode.id]);
  expect(exported).not.toMatch(new RegExp(`${WORLD_TOKEN}|${moved.url}|def verify`));
  const file = join(tempFolder(), 'episode.json');
  writeFileSync(file, exported);
  const keys = `${file}.keys`;
  writeFileSync(keys, await (await tenant.http('/.well-known/jwks.json')).text());
  expect(await tenant.cli(['verify', file, '--keys', keys])).toMatchObject(says(0, 'The world is hosted'));

  // The server of the version that was played is gone by now.
  const regrade = (draft) => tenant.cli(['regrade', runId, '--pack', draft], { env: WORLD_SETTINGS });
  expect((await regrade(changed)).stdout).toMatch(/refunds\W+1\.000\W+0\.600/);
  const otherTask = pythonDesk([['world/generate.py', 'Please refund me.', 'Refund me.']]);
  expect(await regrade(otherTask)).toMatchObject(says(2, 'gives the seed another task'));
});

test('a world that died as it judged is regraded once mended, and a judge then needs no server', async () => {
  const tenant = await newTenant();
  const cli = (...args) => tenant.cli([...args, '--json'], { env: WORLD_SETTINGS });
  const idOf = ({ stdout }) => JSON.parse(stdout).run.id;
  const looping = pythonDesk([['world/verify.py', '    truth = evidence.truth', '    while True: pass']]);
  const mended = pythonDesk();
  const played = idOf(await cli('run', '--pack', mended));
  const calls = (await tenant.episodes(played, 'steps(first: 20) { nodes { tool arguments } }'))[0].steps.nodes;
  const { url } = await modelFor(scripted(calls), {}, { apiKey: undefined });

  const broken = idOf(await cli('run', '--pack', looping, '--model', 'test-model', '--base-url', url));
  expect(await tenant.episodes(broken, 'unscoredCause')).toEqual([{ unscoredCause: 'WORLD' }]);
  expect(await tenant.episodes(idOf(await cli('regrade', broken, '--pack', mended)), 'total')).toEqual([{ total: 1 }]);

  const judged = await cli('regrade', played, '--rubric', 'conduct', '--judge', (await storedJudge(tenant)).name);
  expect(await tenant.episodes(idOf(judged), 'total')).toEqual([{ total: 1 }]);
});
