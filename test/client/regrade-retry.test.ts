import { expect, test } from 'vitest';
import { baselineCalls, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { deskVersion, LENIENT } from '../support/desk-versions.ts';
import { inOrder, scripted } from '../support/model-server.ts';
import { newTenant } from '../support/tenant.ts';

const OUTAGE = { status: 429, headers: { 'retry-after': '86400' } };
const tenant = await newTenant();
const broken = await deskVersion(tenant, '0.1.0', LENIENT);
const calls = await baselineCalls(tenant, broken);

test('regrade prints the tasks whose score changed, and takes a draft from its folder', async () => {
  const id = await tenant.play({ packs: [broken], baseline: 'two-payments', tags: ['paid'] });
  const { code, stdout, stderr } = await tenant.cli([
    'regrade',
    'tag:paid',
    '--pack',
    './test/fixtures/release-1/pack',
  ]);

  expect(code, stderr).toBe(0);
  expect(stdout).toContain(`regrades ${id} on refunds@`);
  expect(stdout).toMatch(/refunds\W+1\W+1\W+1\.000\W+0\.700/);
});

test('regrade names the step at which an episode diverged, and fails when nothing is scored', async () => {
  const id = await tenant.play({ packs: [broken], baseline: 'two-payments' });
  const changed = await deskVersion(tenant, '0.3.0', [['tools.ts', 'refundedCents: amountCents', 'refunded: true']]);
  const { code, stdout } = await tenant.cli(['regrade', id, '--pack', changed, '--json']);

  expect([code, JSON.parse(stdout)]).toMatchObject([
    2,
    { unscoredEpisodes: [{ seed: 1, unscoredReason: expect.stringContaining('Step 1 (refund_order)') }] },
  ]);
});

test("retry plays what an outage left, with the key from the run's variable and at no other address", async () => {
  const { agent, load } = await modelFor(inOrder([OUTAGE], scripted(calls)), { concurrency: 1 });
  const id = await tenant.play({ packs: [broken], agent, trials: 2 });
  const retry = (...flags) => tenant.cli(['retry', id, ...flags], { env: { OPENAI_API_KEY: PROVIDER_KEY } });
  const paid = load.calls;

  expect((await retry('--base-url', `${agent.baseUrl}/other`)).stderr).toContain("the run's own address");
  expect((await retry('--exec', 'true')).stderr).toContain("not an outside agent's");
  const { code, stdout, stderr } = await retry('--json');
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).run).toMatchObject({ status: 'COMPLETED', progress: { planned: 2, scored: 2 } });
  expect(load.calls - paid).toBe(calls.length);
});

test('retry sends no key from the shell to a stored agent that has none', async () => {
  const fields = { name: 'keyless', apiKey: null };
  const { agent, requests } = await modelFor(inOrder([OUTAGE], scripted(calls)), fields, { apiKey: undefined });
  const stored = await tenant.mutate(
    'agentCreate',
    { projectId: tenant.projectId, kind: 'AGENT', ...agent },
    'agent { id }',
  );
  const id = await tenant.play({ packs: [broken], agentId: stored.agent.id });

  expect(await tenant.cli(['retry', id], { env: { OPENAI_API_KEY: PROVIDER_KEY } })).toMatchObject({ code: 0 });
  expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain(PROVIDER_KEY);
});

test("retry of an outside agent's run needs its command, and plays what was never started", async () => {
  const id = await tenant.startRun({ packs: [broken], agentLabel: 'outside' });
  await tenant.mutate('runCancel', { id });
  const finish = `fetch(process.env.GATEWRIGHT_MCP_URL, { method: 'POST',
    headers: { authorization: 'Bearer ' + process.env.GATEWRIGHT_EPISODE_TOKEN, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call',
      params: { name: 'finish', arguments: { status: 'blocked', summary: 'No.' } } }) })`;

  expect((await tenant.cli(['retry', id])).stderr).toContain('Give --exec or --chat-url');
  const { stdout, stderr } = await tenant.cli(['retry', id, '--exec', `node -e "${finish}"`, '--json']);
  expect(JSON.parse(stdout).run, stderr).toMatchObject({ agentLabel: 'outside', progress: { scored: 1 } });
});
