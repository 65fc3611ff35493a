import { expect, test } from 'vitest';
import { resultFromGateway } from '../../server/cli/outside/gateway.ts';
import { claim, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { casesPack, onlyEpisode, runIdOf, storyOf } from '../support/outside.ts';
import { newTenant } from '../support/tenant.ts';

const tenant = await newTenant();
const pack = await casesPack([
  { input: 'The capital of Peru?', expected: 'Lima' },
  { input: 'The capital of Chile?', expected: 'Santiago' },
  { input: 'The capital of Cuba?', expected: 'Havana' },
]);
const run = (args) => tenant.cli(['run', '--json', ...args], { env: { OPENAI_API_KEY: PROVIDER_KEY } });

test("an endpoint's text is its answer, and its outage is unscored", async () => {
  const down = { status: 503, message: 'Down for now', headers: { 'retry-after': '0' } };
  const { url, requests } = await modelFor(({ messages }) =>
    /Cuba/.test(messages[0].text) ? down : { text: ' Lima\n' },
  );
  const prices = ['--input-price', '2', '--output-price', '10'];
  const result = await run(['--pack', pack, '--seeds', '3', '--chat-url', url, '--model', 'helpdesk', ...prices]);

  expect(result.code).toBe(0);
  expect(requests[0].body).toEqual({
    model: 'helpdesk',
    messages: [{ role: 'user', content: 'The capital of Peru?' }],
  });
  expect(await tenant.episodes(runIdOf(result), 'total unscoredCause')).toEqual([
    { total: 1, unscoredCause: null },
    { total: 0, unscoredCause: null },
    { total: null, unscoredCause: 'PROVIDER' },
  ]);
  expect(requests).toHaveLength(2 + 6);
  const episode = await onlyEpisode(tenant, result);
  expect(storyOf(episode)).toEqual(['USER The capital of Peru?', 'TEXT  Lima\n', 'submit_answer', 'finish']);
  expect(episode.usage.costUsd).toBeCloseTo(0.0003, 8);
});

test("the endpoint's whole address will do, and a budget ends the run with the answer that spent it", async () => {
  const { url, requests } = await modelFor(() => ({ text: 'Lima' }));
  const result = await run([
    '--pack',
    pack,
    '--seeds',
    '3',
    '--chat-url',
    `${url}/chat/completions`,
    '--token-budget',
    '50',
  ]);

  expect(await tenant.run(runIdOf(result))).toMatchObject({ status: 'STOPPED', progress: { scored: 1, cancelled: 2 } });
  expect(requests).toHaveLength(1);
});

test('a pack that needs tools is refused before a run is started', async () => {
  const own = await newTenant();
  const { url, requests } = await modelFor(() => ({ text: 'Lima' }));

  expect(await own.cli(['run', '--pack', `${pack},invoice-batch`, '--chat-url', url])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/invoice-batch needs an agent that calls tools .*--cases/),
  });
  expect([requests, (await own.project('runs { nodes { id } }')).runs.nodes]).toEqual([[], []]);
});

test("the gateway's error is not taken for a result", async () => {
  const id = await tenant.startRun({ packs: ['invoice-batch'], agentLabel: 'outside' });
  const asking = resultFromGateway(await claim(tenant, id), { jsonrpc: '2.0', id: 1, method: 'no/such' });

  await expect(asking).rejects.toMatchObject({ code: 'INVALID_INPUT', message: 'Method not found' });
  await tenant.mutate('runCancel', { id });
});
