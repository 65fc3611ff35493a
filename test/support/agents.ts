import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { startModelServer } from './model-server.ts';

export const PROVIDER_KEY = 'sk-test-marker-0123456789';

/** The calls that a scripted baseline makes on a task, for a stand-in model or an outside agent to repeat. */
export async function baselineCalls(tenant, pack, seed = 1, baseline = 'oracle') {
  const runId = await tenant.play({ packs: [pack], firstSeed: seed, baseline });
  const [{ id }] = await tenant.episodes(runId, 'id');
  const text = `{ episode(id: "${id}") { steps(first: 200) { nodes { tool arguments } } } }`;
  return (await tenant.query(text)).episode.steps.nodes;
}

/** A stand-in provider that lasts for the test, and the input that makes it a run's agent. */
export async function modelFor(policy, fields = {}, serverOptions = {}) {
  const server = await startModelServer(policy, { apiKey: PROVIDER_KEY, ...serverOptions });
  onTestFinished(server.close);
  const agent = { name: 'stand-in', provider: 'OPENAI_COMPATIBLE', model: 'test-model', ...fields };
  return { ...server, agent: { baseUrl: server.url, apiKey: PROVIDER_KEY, ...agent } };
}

export async function claim(tenant, runId) {
  const fields = 'claim { episode { id } instruction mcpUrl token }';
  return (await tenant.mutate('episodeClaim', { runId }, fields)).claim;
}

/** The official MCP client, connected to a claimed episode. */
export async function mcpClient({ mcpUrl, token }) {
  const client = new Client({ name: 'test-agent', version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}
