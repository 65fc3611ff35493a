import { expect, test } from 'vitest';
import { createClient } from '../../server/client/public.ts';
import { storedJudge, TONE } from '../support/judge.ts';
import {
  fileWith,
  folderWith,
  harborTrial,
  inspectLog,
  inspectSample,
  tau2Results,
  tau2Simulation,
} from '../support/other-results.ts';
import { refundDesk } from '../support/packs.ts';
import { newTenant } from '../support/tenant.ts';

async function newImporter() {
  const own = await newTenant();
  const client = createClient({ url: own.url, apiKey: own.apiKey });
  const project = await client.project(own.slug, 'demo');
  const add = async (content, options = {}) => (await client.importResults(project, fileWith(content), options))[0];
  return { ...own, client, add };
}

const tenant = await newImporter();
const LOG = inspectLog([
  inspectSample('a', 'C'),
  inspectSample('a', 'P', { epoch: 2 }),
  inspectSample('b', 'C', { answer: 'Wait for it, you idiot.' }),
  inspectSample('b', null, { epoch: 2, error: { message: 'The sandbox died.' } }),
]);
const { runId } = await tenant.add(LOG, { tags: ['q3'] });
const [first, partial, rude, failed] = (await tenant.episodes(runId, 'id')).map(({ id }) => id);
const episode = async (id, fields) => (await tenant.query(`{ episode(id: "${id}") { ${fields} } }`)).episode;
const exported = async (format) => (await tenant.http(`/api/v1/runs/${runId}/export?format=${format}`)).text();

test('an import is a finished run, with its figures, transcripts, usage and errors, and no receipt', async () => {
  const report =
    'familyReports { meanTotal passRate { count outOf } gatePassRate { value } falseClaimRate { value } unscored { cause count } perEpisode { seconds } caveats }';
  expect(
    await tenant.run(runId, `status imported agentLabel tags trials usage { inputTokens costUsd } ${report}`),
  ).toEqual({
    status: 'COMPLETED',
    imported: true,
    agentLabel: 'lab/model',
    tags: ['q3'],
    trials: 2,
    usage: { inputTokens: 600, costUsd: 2 },
    familyReports: [
      {
        meanTotal: 0.875,
        passRate: { count: 2, outOf: 3 },
        gatePassRate: { value: null },
        falseClaimRate: { value: null },
        unscored: [{ cause: 'IMPORTED', count: 1 }],
        perEpisode: { seconds: 2 },
        caveats: [expect.stringContaining('inspect-orders was imported')],
      },
    ],
  });
  const story = 'steps { nodes { tool arguments result changes { path } messages { text } } } closingMessages { text }';
  expect(
    await episode(partial, `taskName trial assurance receipt lostPoints { points reasons { message } } ${story}`),
  ).toEqual({
    taskName: 'a',
    trial: 1,
    assurance: 'IMPORTED',
    receipt: null,
    lostPoints: [{ points: 0.5, reasons: [{ message: 'match gave "P". The date is missing.' }] }],
    steps: {
      nodes: [
        {
          tool: 'find_order',
          arguments: { id: 'a' },
          result: 'Shipped from Leeds.',
          changes: null,
          messages: [{ text: 'Where is order a?' }, { text: 'I will look.' }],
        },
      ],
    },
    closingMessages: [{ text: 'It is on its way.' }],
  });
  expect(await episode(failed, 'total unscoredReason')).toEqual({ total: null, unscoredReason: 'The sandbox died.' });
});

test('it is exported, but never as signed', async () => {
  const [line] = (await exported('jsonl')).split('\n');
  expect(JSON.parse(line)).toMatchObject({ taskName: 'a', total: 1, receipt: null, steps: [{ tool: 'find_order' }] });
  expect(JSON.parse((await exported('atif')).split('\n')[0]).extra).toMatchObject({ reward: 1, receipt: null });
  expect(await exported('csv')).toMatch(/,task_name\n.*,SCORED,1,.*,a\n/);
  expect(await exported('chat')).toContain('was imported');
  expect(await (await tenant.http(`/api/v1/episodes/${first}/export`)).text()).toContain(
    'was imported, and has no receipt',
  );
});

test('it is searched as any run is', async () => {
  const found = (filter) => tenant.episodes(runId, 'id', filter);
  expect(await found({ text: 'IDIOT' })).toEqual([{ id: rude }]);
  expect(await found({ tool: 'find_order', text: 'leeds', passed: false })).toEqual([{ id: partial }]);
});

test("a rubric judges what the agent said, and the new run's results are still not signed", async () => {
  const judge = await storedJudge(tenant);
  const { run } = await tenant.mutate('runRegrade', { id: runId, rubric: TONE, judgeId: judge.id }, 'run { id }');
  await tenant.waitForRun(run.id);
  expect(await tenant.episodes(run.id, 'taskName total assurance receipt')).toEqual(
    [
      ['a', 1],
      ['a', 0.6],
      ['b', 0.8],
      ['b', null],
    ].map(([taskName, total]) => ({ taskName, total, assurance: 'IMPORTED', receipt: null })),
  );
});

test('it cannot be played, retried or regraded on a pack, and no pack can pose as one', async () => {
  const { environmentVersions } = await tenant.run(runId, 'environmentVersions { id }');
  for (const [mutation, input] of [
    ['runStart', { projectId: tenant.projectId, packs: [environmentVersions[0].id], baseline: 'nop' }],
    ['runRetry', { id: runId }],
    ['runRegrade', { id: runId }],
  ]) {
    expect((await tenant.attempt(mutation, input)).userErrors[0].message, mutation).toContain('was imported');
  }
  expect(JSON.stringify(await tenant.project('catalog { nodes { key } }'))).not.toContain('inspect-orders');

  const { manifest, files } = await refundDesk();
  const posing = await tenant.http(`/api/v1/organizations/${tenant.slug}/packs`, {
    manifest: { ...manifest, schemaVersion: 2, sandboxProvider: 'imported' },
    files,
  });
  expect(await posing.text()).toContain('is only for results that were imported');
});

test('two imports are compared and ranked on the tasks that they share, by name and content', async () => {
  const own = await newImporter();
  const base = await own.add(inspectLog(['a', 'b', 'c', 'd'].map((id) => inspectSample(id, 'C'))));
  const samples = [
    inspectSample('b', 'C'),
    inspectSample('c', 'C', { input: 'Another question.' }),
    inspectSample('d', 'I'),
  ];
  const candidate = await own.add(inspectLog(samples, { task_id: 'second', model: 'lab/other' }));
  const fields = 'overall { pairedTasks mean } flippedTasks { nodes { seed taskName } }';
  const { comparison } = await own.query(
    `{ comparison(baseRunId: "${base.runId}", candidateRunId: "${candidate.runId}") { ${fields} } }`,
  );
  expect(comparison).toEqual({
    overall: { pairedTasks: 2, mean: -0.5 },
    flippedTasks: { nodes: [{ seed: 4, taskName: 'd' }] },
  });
  expect(
    await own.project('leaderboard { sharedTasks standings { run { agentLabel } figures { meanTotal } } }'),
  ).toEqual({
    leaderboard: {
      sharedTasks: 2,
      standings: [
        { run: { agentLabel: 'lab/model' }, figures: { meanTotal: 1 } },
        { run: { agentLabel: 'lab/other' }, figures: { meanTotal: 0.5 } },
      ],
    },
  });
  expect(await own.episodes(candidate.runId, 'taskName', { minSeed: 4, maxSeed: 4 })).toEqual([{ taskName: 'd' }]);
});

test('importing again adds nothing, and an evaluation that has gone on since is counted once', async () => {
  const own = await newImporter();
  const dataset = { sample_ids: [1, 2, 3] };
  const samples = dataset.sample_ids.map((id) => inspectSample(id, 'C'));
  const cancelled = inspectLog(samples.slice(0, 1), { status: 'cancelled', dataset });
  const both = await Promise.all([own.add(cancelled), own.add(cancelled, { agentLabel: 'renamed' })]);
  expect(both.map(({ isNew }) => isNew).sort()).toEqual([false, true]);
  expect(both[1].runId).toBe(both[0].runId);
  const { agentLabel, ...run } = await own.run(both[0].runId, 'agentLabel status progress { planned cancelled }');
  expect(run).toEqual({ status: 'STOPPED', progress: { planned: 3, cancelled: 2 } });

  await own.add(inspectLog(samples, { dataset }), { agentLabel });
  expect(await own.project('familyReports { progress { scored } }')).toEqual({
    familyReports: [{ progress: { scored: 3 } }],
  });

  await own.mutate('runDelete', { id: both[0].runId });
  expect((await own.add(cancelled)).isNew).toBe(true);
});

test('an unfinished Harbor job passes no floor, and a trial without its job comes with a warning', async () => {
  const own = await newTenant();
  const trial = { 'a/result.json': harborTrial('a', { reward: 1 }) };
  await own.cli(['import', folderWith({ ...trial, 'result.json': { id: 'short', n_total_trials: 3 } })]);
  const [{ id, progress }] = (await own.project('runs { nodes { id progress { planned cancelled } } }')).runs.nodes;

  expect(progress).toEqual({ planned: 3, cancelled: 2 });
  expect(await own.cli(['report', id, '--floor', 'total=0.5'])).toMatchObject({ code: 2 });
  expect((await own.cli(['import', folderWith(trial)])).stdout).toContain("Import the job's folder");
});

test('the command imports a folder, and stores nothing of one that has a broken file', async () => {
  const own = await newTenant();
  const files = { 'a.json': LOG, 'b.json': tau2Results([tau2Simulation('1', 1)]) };
  const broken = await own.cli(['import', folderWith({ ...files, 'c.json': '{"version": 2,' })]);
  expect(broken).toMatchObject({ code: 2, stderr: expect.stringContaining('c.json is not valid JSON') });
  expect(await own.project('runs { nodes { id } }')).toEqual({ runs: { nodes: [] } });

  const { stdout } = await own.cli(['import', folderWith(files), '--label', 'old', '--tag', 'q3']);
  expect(stdout).toMatch(/old +│ orders \(Inspect\) +│ +3 │ +1 │ +0\.875[^]*telecom \(tau2\)/);
  const { runs } = await own.project('runs(tags: ["q3"]) { nodes { usage { costUsd } userUsage { costUsd } } }');
  expect(runs.nodes[0]).toEqual({ usage: { costUsd: 0.25 }, userUsage: { costUsd: 0.5 } });
});

test('odd names and arguments are stored as text, and a plan past the limit is refused', async () => {
  const ODD = '注文\0 \ud800 <b>';
  const deep = JSON.parse(`${'['.repeat(300)}${']'.repeat(300)}`);
  const tool_calls = [JSON.parse('{"__proto__": "a\\u0000"}'), deep].map((value) => ({
    id: 'c',
    function: ODD,
    arguments: value,
  }));
  const sample = inspectSample(ODD, 'I', { messages: [{ role: 'assistant', content: ODD, tool_calls }] });
  const odd = await tenant.add(inspectLog([sample], { task: ODD, model: ODD }));
  const [stored] = await tenant.episodes(odd.runId, 'taskName steps(first: 2) { nodes { arguments } }', {
    text: '<b>',
  });
  expect(stored.taskName).toBe('注文\uFFFD \uFFFD <b>');
  expect(stored.steps.nodes.map((step) => JSON.stringify(step.arguments))).toEqual([
    '{"__proto__":"a\uFFFD"}',
    `"${JSON.stringify(deep)}"`,
  ]);

  const vast = inspectLog([sample], { dataset: { sample_ids: [1] }, config: { epochs: 2e9 } });
  await expect(tenant.add(vast)).rejects.toThrow('GATEWRIGHT_MAX_RUN_EPISODES');
});
