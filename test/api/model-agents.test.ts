import { describe, expect, test } from 'vitest';
import { noSandbox } from '../runtime/terminal-support.ts';
import { baselineCalls, modelFor, PROVIDER_KEY } from '../support/agents.ts';
import { inOrder, scripted, scriptedTeam, silence } from '../support/model-server.ts';
import { until } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

const NIGHT = 'night-shift-cover';
const tenant = await newTenant();
const nightCalls = await baselineCalls(tenant, NIGHT);
const WAYS = ['OPENAI_COMPATIBLE', 'ANTHROPIC'].flatMap((provider) => [
  [provider, 'AGENT', scripted],
  [provider, 'MULTI_AGENT', scriptedTeam],
]);

describe.for([NIGHT, ...(noSandbox ? [] : ['orders-ops'])])('%s', async (packKey) => {
  const calls = await baselineCalls(tenant, packKey);

  test.for(WAYS)('is solved through %s by %s, from GraphQL and from REST', async ([provider, kind, policy]) => {
    const own = await newTenant();
    const { agent } = await modelFor(policy(calls), { provider });
    await own.mutate('agentCreate', { projectId: own.projectId, kind, ...agent });
    const started = await own.http('/api/v1/environments/start', {
      ...own.slugs,
      packKey,
      agentKind: kind.toLowerCase(),
    });
    const runs = [(await started.json()).evaluationRunId, await own.startRun({ packs: [packKey], agentKind: kind })];

    for (const runId of runs) {
      await own.waitForRun(runId);
      const [episode] = await own.episodes(runId, 'id total');
      const { steps } = (await own.query(`{ episode(id: "${episode.id}") { steps { nodes { actor } } } }`)).episode;
      expect(episode.total).toBe(1);
      expect([...new Set(steps.nodes.map(({ actor }) => actor))]).toEqual(
        kind === 'AGENT' ? ['agent'] : ['operator', 'lead'],
      );
    }
  });
});

test('tokens and cost are stored, and a run keeps the settings that it used', async () => {
  const prices = { inputPricePerMillion: 3, outputPricePerMillion: 15 };
  const { agent } = await modelFor(scripted(nightCalls), { name: 'priced', temperature: 0, ...prices });
  const created = await tenant.mutate(
    'agentCreate',
    { projectId: tenant.projectId, kind: 'AGENT', ...agent },
    'agent { id }',
  );
  const plan = { packs: [NIGHT], agentId: created.agent.id };
  const first = await tenant.play(plan);
  await tenant.mutate('agentUpdate', { id: created.agent.id, temperature: 1 });
  const [before, after] = await Promise.all(
    [first, await tenant.play(plan)].map((id) =>
      tenant.run(id, 'scripted agentDigest agentSettings { temperature } usage { inputTokens outputTokens costUsd }'),
    ),
  );

  const count = nightCalls.length;
  expect(before).toMatchObject({ scripted: false, agentSettings: { temperature: 0 } });
  expect(before.usage).toEqual({
    inputTokens: 100 * count,
    outputTokens: 10 * count,
    costUsd: expect.closeTo(0.00045 * count, 9),
  });
  expect(after.agentDigest).not.toBe(before.agentDigest);
});

test.for([{ tokenBudget: 1000 }, { costBudgetUsd: 0.001 }])('a run stops at its budget: %j', async (budget) => {
  const prices = { inputPricePerMillion: 1, outputPricePerMillion: 0 };
  const { agent, load } = await modelFor(scripted(nightCalls), { concurrency: 1, ...prices });
  const run = await tenant.waitForRun(await tenant.startRun({ packs: [NIGHT], agent, trials: 50, ...budget }));

  expect(run).toMatchObject({ status: 'STOPPED', stopReason: expect.stringContaining('budget') });
  expect(load.calls).toBeLessThanOrEqual(12);
});

test('an agent makes no more calls at once than its limit', async () => {
  const { agent, load } = await modelFor(scripted(nightCalls), { concurrency: 3 }, { delayMs: 20 });
  const run = await tenant.waitForRun(await tenant.startRun({ packs: [NIGHT], agent, trials: 12 }));

  expect([run.progress.scored, load.mostInFlight]).toEqual([12, 3]);
});

test('6 pass, 2 fail and 2 meet an outage: the outage is no failure, and the report says so', async () => {
  const outage = { status: 429, headers: { 'retry-after': '86400' } };
  const giveUp = { calls: [{ tool: 'finish', arguments: { status: 'blocked', summary: 'No.' } }] };
  const { agent } = await modelFor(inOrder([outage, outage, giveUp, giveUp], scripted(nightCalls)));
  const runId = await tenant.play({ packs: [NIGHT], agent, trials: 10 });
  const fields = `complete meanTotalLow meanTotalHigh passRate { count outOf } progress { planned } unscored { cause count }`;

  expect((await tenant.run(runId, `familyReports { ${fields} }`)).familyReports).toEqual([
    {
      ...{ complete: false, meanTotalLow: expect.closeTo(0.6), meanTotalHigh: expect.closeTo(0.8) },
      ...{ passRate: { count: 6, outOf: 8 }, progress: { planned: 10 }, unscored: [{ cause: 'PROVIDER', count: 2 }] },
    },
  ]);
});

test('a wrong key stops the run early, and the key is in no response or export', async () => {
  const own = await newTenant();
  const { agent, load } = await modelFor(scripted(nightCalls), {}, { apiKey: 'another-key' });
  const created = await own.mutate(
    'agentCreate',
    { projectId: own.projectId, kind: 'AGENT', ...agent },
    'agent { id hasApiKey }',
  );
  const run = await own.waitForRun(await own.startRun({ packs: [NIGHT], agentKind: 'AGENT', seedCount: 5000 }));
  const [episode] = await own.episodes(run.id, 'id unscoredReason receipt', { status: 'UNSCORED' });
  const paths = ['jsonl', 'csv', 'atif'].map((format) => `runs/${run.id}/export?format=${format}`);
  const exported = await Promise.all(
    [...paths, `episodes/${episode.id}/export`].map(async (path) => (await own.http(`/api/v1/${path}`)).text()),
  );
  const audit = await own.organization('auditLog { nodes { subject details } }');
  const moved = await own.attempt('agentUpdate', { id: created.agent.id, baseUrl: 'https://models.example/v1' });

  expect(run).toMatchObject({ status: 'STOPPED', stopReason: expect.stringContaining('401') });
  expect(load.calls).toBeLessThanOrEqual(16);
  expect(moved.userErrors).toMatchObject([{ field: ['apiKey'] }]);
  expect(exported[0]).toContain('Incorrect API key');
  expect(JSON.stringify([created, run, episode, exported, audit, moved])).not.toContain(PROVIDER_KEY);
});

test('any text that a model produces is stored, signed and exported', async () => {
  const text = 'nul \0, half \ud83d, <b>bold</b>, 🙂';
  const finish = { tool: 'finish', arguments: { status: 'done', summary: text } };
  const { agent } = await modelFor(inOrder([{ text, calls: [{ tool: text, arguments: { [text]: text } }, finish] }]));
  const runId = await tenant.play({ packs: [NIGHT], agent });
  const record = await (await tenant.http(`/api/v1/runs/${runId}/export`)).json();

  expect(record).toMatchObject({ status: 'SCORED', total: 0, receipt: { signature: expect.any(String) } });
  expect(record.steps[1].arguments.summary).toBe('nul \ufffd, half \ufffd, <b>bold</b>, 🙂');
});

test.skipIf(noSandbox)(
  'cancel stops one episode that waits on a model and another that waits on a command',
  async () => {
    const sleep = { calls: [{ tool: 'terminal', arguments: { command: 'sleep 600' } }] };
    const { agent, load } = await modelFor((asked) => (asked.tools.includes('terminal') ? sleep : silence(asked)), {
      concurrency: 2,
    });
    const id = await tenant.startRun({ packs: [NIGHT, 'orders-ops'], agent });
    await until(() => load.calls === 2);
    await tenant.mutate('runCancel', { id });
    await tenant.play({ packs: ['orders-ops'], baseline: 'nop' });

    expect(await tenant.episodes(id, 'status stepCount')).toEqual(Array(2).fill({ status: 'CANCELLED', stepCount: 0 }));
    expect([(await tenant.run(id)).status, load.calls]).toEqual(['CANCELLED', 2]);
  },
);
