import { describe, expect, test } from 'vitest';
import { baselineCalls, mcpClient } from '../support/agents.ts';
import { callTool, claimWithKey, post } from '../support/gateway.ts';
import { draftOf } from '../support/packs.ts';
import { newTenant } from '../support/tenant.ts';

const tenant = await newTenant();
const desk = await draftOf(tenant);
const calls = await baselineCalls(tenant, desk);
const POLICY = { tool: 'read_policy', arguments: {} };
const SEARCH = { tool: 'find_orders', arguments: { customer: 'a' } };
const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };

async function newEpisode(pack = desk) {
  const runId = await tenant.startRun({ packs: [pack], agentLabel: 'plain' });
  const claim = await claimWithKey(tenant, runId);
  return { ...claim, runId, stored: async () => (await tenant.episodes(runId, 'total stepCount'))[0] };
}

describe('a call that is sent again', () => {
  test('gets the stored result, and so does a repeated finish', async () => {
    const episode = await newEpisode();
    for (const [id, call] of calls.entries()) {
      expect(await callTool(episode, id, call)).toEqual(await callTool(episode, id, call));
    }
    expect(await callTool(episode, 'another id', calls.at(-1))).toEqual({ finished: true });
    expect(await episode.stored()).toEqual({ total: 1, stepCount: calls.length });
  });

  test('is known by its id after later calls too, within one MCP session', async () => {
    const episode = await newEpisode();
    const session = { 'mcp-session-id': 'one' };
    for (const [id, call] of [POLICY, SEARCH].entries()) await callTool(episode, id, call, session);
    await callTool(episode, 0, POLICY, session);
    expect((await episode.stored()).stepCount).toBe(2);
  });

  test('is known by its Idempotency-Key, whatever its id', async () => {
    const episode = await newEpisode();
    for (const key of ['a', 'b', 'a', 'b']) await callTool(episode, 1, POLICY, { 'idempotency-key': key });
    expect((await episode.stored()).stepCount).toBe(2);
  });
});

describe('a call that is only like an earlier one is applied', () => {
  test('under a new id', async () => {
    const episode = await newEpisode();
    for (const id of [1, 2, 3]) await callTool(episode, id, POLICY);
    expect((await episode.stored()).stepCount).toBe(3);
  });

  test('but not after the step limit, where it is told that the episode has ended', async () => {
    const episode = await newEpisode(await draftOf(tenant, [], { limits: { steps: 2 } }));
    for (const id of [1, 2]) expect(await callTool(episode, id, POLICY)).toHaveProperty('policy');
    expect(await callTool(episode, 2, POLICY)).toHaveProperty('policy');
    expect(await callTool(episode, 3, POLICY)).toEqual({ error: 'This episode has ended.' });
  });

  test('from a client that gives every call the same id', async () => {
    const episode = await newEpisode();
    for (const call of [POLICY, SEARCH, SEARCH, POLICY, POLICY]) await callTool(episode, 1, call);
    expect((await episode.stored()).stepCount).toBe(5);
  });

  test('from a client that connects again for each call', async () => {
    const episode = await newEpisode();
    for (let count = 0; count < 3; count++) await (await mcpClient(episode)).callTool({ name: POLICY.tool });
    expect((await episode.stored()).stepCount).toBe(3);
  });
});

test('Accept: application/json and "arguments": null are served', async () => {
  const call = { tool: POLICY.tool, arguments: null };
  expect(await callTool(await newEpisode(), 1, call, { accept: 'application/json' })).toHaveProperty('policy');
});

test("a client that ends its session is told that there is none to end, whatever its request's type", async () => {
  const request = { method: 'DELETE', headers: { 'content-type': 'application/json' } };
  expect((await fetch((await newEpisode()).mcpUrl, request)).status).toBe(405);
});

test('a request with a foreign Origin is refused', async () => {
  const episode = await newEpisode();
  expect((await post(episode, LIST, { origin: 'https://elsewhere.example' })).status).toBe(403);
  expect((await post(episode, LIST, { origin: new URL(episode.mcpUrl).origin })).status).toBe(200);
});

test("a connection is kept alive for longer than a proxy's 60 s", async () => {
  const { headers } = await post(await newEpisode(), LIST);
  expect(Number(/timeout=(\d+)/.exec(headers.get('keep-alive'))[1])).toBeGreaterThan(60);
});

test('a batch gets an answer for each request, and what is not understood gets its JSON-RPC error', async () => {
  const batch = [
    { jsonrpc: '2.0', method: 'notifications/initialized' },
    { jsonrpc: '2.0', id: 1, method: 'ping' },
    { jsonrpc: '2.0', id: 2, method: 'resources/list' },
    { jsonrpc: '2.0', id: 3, method: 'tools/call', params: { arguments: [] } },
    'nonsense',
  ];
  expect(await (await post(await newEpisode(), batch)).json()).toMatchObject([
    { id: 1, result: {} },
    { id: 2, error: { code: -32601 } },
    { id: 3, error: { code: -32602 } },
    { id: null, error: { code: -32600 } },
  ]);
});

test('a program that fails before it reaches the gateway is unscored, and three in a row stop the run', async () => {
  const runId = await tenant.startRun({ packs: [desk], agentLabel: 'broken', trials: 10 });
  const exit = { code: 1, output: "ImportError: no module named 'mcp'" };
  for (const reaches of [false, true, false, false, false]) {
    const claim = await claimWithKey(tenant, runId);
    if (reaches) await post(claim, LIST);
    await tenant.mutate('episodeEnd', { id: claim.episode.id, exit });
  }

  const episodes = await tenant.episodes(runId, 'total exit { code output }');
  expect(episodes).toEqual([null, 0, null, null, null].map((total) => ({ total, exit })));
  expect(await tenant.run(runId)).toMatchObject({
    status: 'STOPPED',
    stopReason: expect.stringContaining(exit.output),
  });
});

test('an outside agent is warned about phases only where a pack has cleared its conversation', async () => {
  async function caveatsAfterFinish(pack) {
    const episode = await newEpisode(pack);
    const [finish] = (await baselineCalls(tenant, pack)).filter(({ tool }) => tool === 'finish');
    await callTool(episode, 1, finish);
    await tenant.mutate('episodeEnd', { id: episode.episode.id });
    return (await tenant.run(episode.runId, 'familyReports { caveats }')).familyReports[0].caveats.join();
  }
  expect(await caveatsAfterFinish('stalled-release-train')).toContain('between phases');
  expect(await caveatsAfterFinish(desk)).not.toContain('between phases');
});
