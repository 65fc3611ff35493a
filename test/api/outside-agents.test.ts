import { expect, test } from 'vitest';
import { noSandbox } from '../runtime/terminal-support.ts';
import { baselineCalls, claim, mcpClient } from '../support/agents.ts';
import { callerWithKey } from '../support/caller.ts';
import { draftOf } from '../support/packs.ts';
import { newTenant } from '../support/tenant.ts';

const NIGHT = 'night-shift-cover';
const tenant = await newTenant();
const outsideRun = (pack, more = {}) => tenant.startRun({ packs: [pack], agentLabel: 'my-agent', ...more });
const end = async (id, providerFault = undefined) =>
  (await tenant.mutate('episodeEnd', { id, providerFault }, 'episode { status total unscoredCause }')).episode;

test.for([NIGHT, ...(noSandbox ? [] : ['orders-ops'])])(
  'the official MCP client plays %s to a score of 1',
  async (pack) => {
    const calls = await baselineCalls(tenant, pack);
    const runId = await outsideRun(pack);
    const claimed = await claim(tenant, runId);
    const agent = await mcpClient(claimed);

    const { tools } = await agent.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(calls.map(({ tool }) => tool)));
    for (const call of calls)
      expect(await agent.callTool({ name: call.tool, arguments: call.arguments })).toMatchObject({ isError: false });

    expect(await end(claimed.episode.id)).toMatchObject({ status: 'SCORED', total: 1 });
    expect(await claim(tenant, runId)).toBeNull();
    const late = await agent.callTool({ name: calls[0].tool, arguments: calls[0].arguments });
    expect(late).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('has ended') }] });
    expect(late._meta).toEqual({ 'gatewright/too-late': true });
    expect((await tenant.query(`{ episode(id: "${claimed.episode.id}") { instruction } }`)).episode.instruction).toBe(
      claimed.instruction,
    );
  },
);

test("an episode's token opens nothing else, and nothing that the agent gets holds hidden state", async () => {
  const runId = await outsideRun(await draftOf(tenant, [], { hiddenState: { answer: 'hidden-marker' } }), {
    trials: 2,
  });
  const [claimed, other] = [await claim(tenant, runId), await claim(tenant, runId)];
  const agent = await mcpClient(claimed);
  const holder = callerWithKey(tenant.url, claimed.token);
  const { tools } = await agent.listTools();
  const results = [];
  for (const { name } of tools) results.push(await agent.callTool({ name, arguments: { customer: '' } }));

  expect(JSON.stringify([claimed, tools, results])).not.toContain('hidden-marker');
  expect((await holder.http('/graphql', { query: '{ viewer { label } }' })).status).toBe(401);
  expect((await holder.http(`/api/v1/episodes/${claimed.episode.id}/export`)).status).toBe(401);
  const borrowed = claimed.token.replace(claimed.episode.id, other.episode.id);
  for (const token of [borrowed, tenant.apiKey]) await expect(mcpClient({ ...other, token })).rejects.toThrow(/token/);
});

test('calls made at once each become one step, in one order', async () => {
  const claimed = await claim(tenant, await outsideRun(await draftOf(tenant)));
  const agent = await mcpClient(claimed);
  const customers = Array.from({ length: 12 }, (_, index) => `customer ${index}`);
  await Promise.all(customers.map((customer) => agent.callTool({ name: 'find_orders', arguments: { customer } })));

  const { steps } = (
    await tenant.query(`{ episode(id: "${claimed.episode.id}") { steps { nodes { index arguments } } } }`)
  ).episode;
  expect(steps.nodes.map(({ index }) => index)).toEqual([...customers.keys()]);
  expect(steps.nodes.map((step) => step.arguments.customer).sort()).toEqual(customers.sort());
});

test("an agent that stops is scored as it stands, and a provider's fault is unscored", async () => {
  const runId = await outsideRun(NIGHT, { trials: 2 });
  const [stopped, outage] = await Promise.all([claim(tenant, runId), claim(tenant, runId)]);

  expect(await end(stopped.episode.id)).toEqual({ status: 'SCORED', total: 0, unscoredCause: null });
  expect(await end(outage.episode.id, 'HTTP 503')).toEqual({
    status: 'UNSCORED',
    total: null,
    unscoredCause: 'PROVIDER',
  });
  expect(await end(stopped.episode.id, 'Too late to be excused')).toMatchObject({ status: 'SCORED' });
});

test('an episode that is claimed and left ends at its time limit, scored as it stands', async () => {
  const pack = await draftOf(tenant, [], { limits: { seconds: 3 } });
  const [, refund] = await baselineCalls(tenant, pack);
  const runId = await outsideRun(pack);
  const agent = await mcpClient(await claim(tenant, runId));
  await agent.callTool({ name: refund.tool, arguments: refund.arguments });
  await tenant.waitForRun(runId);

  const [episode] = await tenant.episodes(runId, 'status gates { passed } steps { nodes { arguments } }');
  expect(episode).toMatchObject({ status: 'SCORED', gates: [{ passed: true }, { passed: true }] });
  expect(JSON.stringify(episode.steps.nodes.at(-1))).toContain('time_limit');
});

test.skipIf(noSandbox)("a terminal verifier's results are streamed before its episode has ended", async () => {
  const runId = await outsideRun('orders-ops');
  const { episode } = await claim(tenant, runId);
  const events = tenant.subscribe(`subscription { episodeEvents(episodeId: "${episode.id}") { __typename } }`);
  const ending = end(episode.id);
  const statuses = [];
  for await (const { __typename } of events) {
    if (/Gate|Stage/.test(__typename)) statuses.push((await tenant.episodes(runId, 'status'))[0].status);
  }

  expect(statuses).toHaveLength(9);
  expect(statuses[0]).toBe('RUNNING');
  expect(await ending).toMatchObject({ total: 0 });
});
