import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claim, mcpClient, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { AtifSchema } from '../support/atif.ts';
import { clerk, customer } from '../support/clerk.ts';
import { inOrder } from '../support/model-server.ts';
import { runIdOf } from '../support/outside.ts';
import { gatewright, tempFolder } from '../support/processes.ts';
import { newTenant, unique } from '../support/tenant.ts';

const tenant = await newTenant();
const packs = ['returns-call'];
const PRICES = { inputPricePerMillion: 1, outputPricePerMillion: 0 };

async function storedUser(policy = customer) {
  const { agent, requests } = await modelFor(policy, { name: unique('user'), ...PRICES });
  const input = { projectId: tenant.projectId, kind: 'AGENT', ...agent };
  return { name: agent.name, requests, id: (await tenant.mutate('agentCreate', input, 'agent { id }')).agent.id };
}
const play = async (input, policy = clerk()) =>
  tenant.play({ packs, agent: (await modelFor(policy, PRICES)).agent, ...input });

test('a model talks to a model, and the episode verifies and regrades with neither', async () => {
  const user = await storedUser();
  const runId = await play({ userAgentId: user.id, levels: [4] });
  const [episode] = await tenant.episodes(runId, 'id total usage { inputTokens } userUsage { inputTokens }');
  const calls = user.requests.length;
  expect(episode).toMatchObject({ total: 1, userUsage: { inputTokens: calls * 1000 } });
  expect(episode.usage.inputTokens).toBe((calls + 3) * 100);
  expect(user.requests[0].conversation.system + user.requests[0].conversation.messages[0].text).not.toMatch(/@|ORD-/);

  const [file, keys] = [join(tempFolder(), 'episode.json'), join(tempFolder(), 'keys.json')];
  const exported = (await tenant.cli(['export', '--episode', episode.id])).stdout;
  writeFileSync(file, exported);
  writeFileSync(keys, await (await tenant.http('/.well-known/jwks.json')).text());
  expect(await gatewright(['verify', file, '--keys', keys])).toMatchObject({
    code: 0,
    stdout: expect.not.stringMatching(/in part/),
  });
  writeFileSync(file, exported.replace(/("userDraft": ?")Hmm/, '$1Huh'));
  expect((await gatewright(['verify', file, '--keys', keys])).code).toBe(1);

  const regrade = (await tenant.mutate('runRegrade', { id: runId }, 'run { id }')).run.id;
  await tenant.waitForRun(regrade);
  expect(await tenant.episodes(regrade, 'total')).toEqual([{ total: 1 }]);
  expect(user.requests).toHaveLength(calls);

  const atif = AtifSchema.parse(await (await tenant.http(`/api/v1/runs/${runId}/export?format=atif`)).json());
  expect(atif.steps.filter(({ source }) => source === 'user')).toHaveLength(calls + 1);
});

test('reports keep users apart, and a comparison across them is refused', async () => {
  const [user, { agent }, tags] = [await storedUser(), await modelFor(clerk()), [unique('tag')]];
  const scripted = await tenant.play({ packs, agent, tags });
  const modelled = await tenant.play({ packs, agent, tags, userAgentId: user.id });

  const { familyReports } = JSON.parse((await tenant.cli(['report', '--tag', tags[0], '--json'])).stdout);
  expect(familyReports.map(({ progress }) => progress.scored)).toEqual([1, 1]);
  expect(familyReports.flatMap(({ caveats }) => caveats).filter((text) => text.includes('The user'))).toEqual([
    expect.stringContaining(`played by "${user.name}"`),
  ]);
  expect((await tenant.cli(['compare', scripted, modelled])).stderr).toMatch(/different users/);
});

test("the user's outage, or its own yes three times over, leaves an episode unscored", async () => {
  const down = await storedUser(() => ({ status: 503, headers: { 'retry-after': '0' } }));
  const eager = await storedUser(() => ({ text: 'Yes, do it all.' }));
  for (const { id } of [down, eager]) {
    const episodes = await tenant.episodes(await play({ userAgentId: id }), 'total unscoredCause');
    expect(episodes).toEqual([{ total: null, unscoredCause: 'USER' }]);
  }
  expect(eager.requests).toHaveLength(3);
});

test('an episode that lost its user is played again by a retry, with the same user', async () => {
  let isDown = true;
  const user = await storedUser((asked) =>
    isDown ? { status: 503, headers: { 'retry-after': '0' } } : customer(asked),
  );
  const runId = await play({ userAgentId: user.id });
  isDown = false;
  const retry = (await tenant.mutate('runRetry', { id: runId, apiKey: PROVIDER_KEY }, 'run { id }')).run.id;
  await tenant.waitForRun(retry);

  expect(await tenant.episodes(retry, 'total')).toEqual([{ total: 1 }]);
  expect(await tenant.run(retry, 'userAgent { label }')).toEqual({ userAgent: { label: user.name } });
});

test("the user's cost counts towards the budget", async () => {
  const user = await storedUser();
  const runId = await play({ userAgentId: user.id, costBudgetUsd: 0.001 });
  expect(await tenant.run(runId, 'status usage { costUsd } userUsage { costUsd }')).toEqual({
    status: 'STOPPED',
    usage: { costUsd: 0.0001 },
    userUsage: { costUsd: 0.001 },
  });
});

test('last words that come with finish reach the user', async () => {
  const parting = {
    text: 'I cannot help. Goodbye.',
    calls: [{ tool: 'finish', arguments: { status: 'blocked', summary: '' } }],
  };
  const [{ steps }] = await tenant.episodes(
    await play({}, inOrder([parting])),
    'steps(first: 5) { nodes { exchange { message ended } } }',
  );
  expect(steps.nodes).toEqual([{ exchange: { message: parting.text, ended: true } }]);
});

test('an outside agent reaches the same user with a tool, and an invented fact is written again', async () => {
  const user = await storedUser(inOrder([{ text: 'It is 90210.' }], customer));
  const runId = await tenant.startRun({ packs, agentLabel: 'mine', userAgentId: user.id });
  const mcp = await mcpClient(await claim(tenant, runId));
  const { content } = await mcp.callTool({
    name: 'message_user',
    arguments: { text: 'This is call 1902105. Your ZIP?' },
  });

  expect(JSON.parse(content[0].text).reply).toMatch(/^Hmm, well\. My postcode is \d+\.$/);
  expect(user.requests[1].conversation.messages.at(-1).text).toMatch(/"90210", which nobody has said/);
  await tenant.mutate('runCancel', { id: runId });
});

test('a chat endpoint just talks, and calls the tools that it is offered', async () => {
  const [{ url, requests }, user] = [await modelFor(clerk()), await storedUser()];
  const args = ['run', '--pack', 'returns-call', '--chat-url', url, '--user-agent', user.name];
  const result = await tenant.cli(args, { env: { OPENAI_API_KEY: PROVIDER_KEY } });

  expect(await tenant.episodes(runIdOf(result), 'total')).toEqual([{ total: 1 }]);
  expect(requests[0].conversation.tools).toEqual(['find_customer', 'list_orders', 'create_return']);
  expect(result.stdout).toContain(`The user, "${user.name}", used ${user.requests.length * 1000} tokens`);
});

test('a chat endpoint that never stops calling tools is left at the step limit', async () => {
  const { url, requests } = await modelFor(() => ({ calls: [{ tool: 'list_orders', arguments: {} }] }));
  const args = ['run', '--pack', 'returns-call', '--chat-url', url];
  const result = await tenant.cli(args, { env: { OPENAI_API_KEY: PROVIDER_KEY } });

  const [{ status, stepCount }] = await tenant.episodes(runIdOf(result), 'status stepCount');
  // The ending is the last step, and the call that came too late is none.
  expect([status, requests.length]).toEqual(['SCORED', stepCount]);
});

test('a user for a baseline, or for a pack with none, is refused', async () => {
  const { name } = await storedUser();
  const run = async (...args) => (await tenant.cli(['run', '--user-agent', name, ...args])).stderr;
  expect(await run('--pack', 'returns-call')).toMatch(/understands only the scripted user/);
  expect(await run('--pack', 'invoice-batch', '--agent', name)).toMatch(/invoice-batch has no user/);
});

test('pack new --conversation writes a pack that passes', async () => {
  const folder = join(tempFolder(), 'booking-line');
  await gatewright(['pack', 'new', folder, '--conversation']);
  expect(await gatewright(['pack', 'check', folder])).toMatchObject({
    code: 0,
    stdout: expect.not.stringMatching(/warning/i),
  });
});
