import { describe, expect, test } from 'vitest';
import { createClient } from '../../server/client/public.ts';
import { baselineCalls, claim, mcpClient, modelFor } from '../support/agents.ts';
import { judgeBy, storedJudge, TONE } from '../support/judge.ts';
import { scripted } from '../support/model-server.ts';
import { fileWith, inspectLog, inspectSample } from '../support/other-results.ts';
import { draftOf } from '../support/packs.ts';
import { newTenant } from '../support/tenant.ts';

const NIGHT = 'night-shift-cover';
const tenant = await newTenant();
const [ann, bob] = await Promise.all([tenant.newMember('ANALYST'), tenant.newMember('ANALYST')]);
const client = createClient({ url: tenant.url, apiKey: tenant.apiKey });

const add = async (person, input) => (await person.mutate('reviewAdd', input, 'review { id }')).review.id;
const episode = async (id, fields) => (await tenant.query(`{ episode(id: "${id}") { ${fields} } }`)).episode;
const idsIn = async (runId, filter) => (await tenant.episodes(runId, 'id', filter)).map(({ id }) => id);
const derive = async (mutation, input) =>
  (await tenant.waitForRun((await tenant.mutate(mutation, input, 'run { id }')).run.id)).id;

test('a correction stands beside the signed result, with its history, and counts only on request', async () => {
  const runId = await tenant.play({ packs: [NIGHT], baseline: 'nop', seedCount: 2, trials: 2 });
  const [first, second] = await idsIn(runId);
  const FIGURES =
    '{ meanTotal passRate { count } gatePassRate { count } reliability(k: 2) { passHatK } correctedEpisodes caveats }';
  const figures = (corrected) => tenant.run(runId, `familyReports(corrected: ${corrected}) ${FIGURES}`);
  const [signed, { receipt }] = [await figures(false), await episode(first, 'receipt')];
  expect(signed.familyReports).toMatchObject([{ meanTotal: 0, passRate: { count: 0 } }]);

  await add(ann, { episodeId: first, total: 0.5, note: 'Half right.' });
  const overruling = await add(bob, { episodeId: first, total: 1, note: 'The gate is wrong.' });
  await add(bob, { episodeId: second, total: 1, note: 'Here too.' });

  expect(await episode(first, 'receipt total correctedTotal')).toEqual({ receipt, total: 0, correctedTotal: 1 });
  expect(await figures(false)).toEqual(signed);
  const { familyReports } = await figures(true);
  expect(familyReports).toMatchObject([
    {
      meanTotal: 0.5,
      passRate: { count: 2 },
      gatePassRate: signed.familyReports[0].gatePassRate,
      reliability: { passHatK: 0.5 },
      correctedEpisodes: 2,
      caveats: expect.arrayContaining([expect.stringContaining('2 totals are as people corrected')]),
    },
  ]);
  expect(await tenant.project(`familyReports(filter: { runIds: ["${runId}"] }, corrected: true) ${FIGURES}`)).toEqual({
    familyReports,
  });

  await bob.mutate('reviewWithdraw', { id: overruling });
  await add(ann, { episodeId: second, total: 0 });
  expect(await episode(first, 'correctedTotal reviews { author total signedTotal withdrawnBy }')).toEqual({
    correctedTotal: 0.5,
    reviews: [
      { author: ann.email, total: 0.5, signedTotal: 0, withdrawnBy: null },
      { author: bob.email, total: 1, signedTotal: 0, withdrawnBy: bob.email },
    ],
  });
  expect((await figures(true)).familyReports).toMatchObject([
    { meanTotal: 0.125, passRate: { count: 0 }, correctedEpisodes: 1 },
  ]);
  expect(await idsIn(runId, { review: 'CORRECTED' })).toEqual([first]);
  expect(await idsIn(runId, { review: 'NOTED' })).toEqual([first, second]);
  expect(await idsIn(runId, { review: 'NONE' })).toHaveLength(2);

  // A regrade is another result of the same play.
  const regrade = await derive('runRegrade', { id: runId });
  const [again] = await idsIn(regrade, { review: 'ANY' });
  expect(await episode(again, 'correctedTotal reviews { episodeId }')).toMatchObject({
    correctedTotal: null,
    reviews: [{ episodeId: first }, {}],
  });
  expect(await idsIn(regrade, { review: 'CORRECTED' })).toEqual([]);
  for (const id of [regrade, runId]) await tenant.mutate('runDelete', { id });
});

test('a retry keeps the corrections of the results that it carries over', async () => {
  const runId = await tenant.startRun({ packs: [NIGHT], agentLabel: 'outside', seedCount: 2 });
  const { episode: played, mcpUrl, token } = await claim(tenant, runId);
  expect((await ann.attempt('reviewAdd', { episodeId: played.id, note: 'Early.' })).userErrors).toMatchObject([
    { code: 'NOT_FINISHED' },
  ]);
  await (
    await mcpClient({ mcpUrl, token })
  ).callTool({ name: 'finish', arguments: { status: 'blocked', summary: 'No.' } });
  await add(ann, { episodeId: played.id, total: 0.75, note: 'It was right to stop.' });
  await tenant.mutate('runCancel', { id: runId });

  const { run } = await tenant.mutate('runRetry', { id: runId }, 'run { id }');
  expect((await tenant.run(run.id, 'familyReports(corrected: true) { meanTotal }')).familyReports).toEqual([
    { meanTotal: 0.75 },
  ]);
});

describe('a review that cannot stand says why, and stores nothing', async () => {
  const [episodeId] = await idsIn(await tenant.play({ packs: [NIGHT] }));

  test.for([
    [{ note: '  ' }, 'needs a note, an answer or a total'],
    [{ note: 'x'.repeat(10_001) }, '10,000'],
    [{ total: 0.5 }, 'needs a note that says why'],
    [{ total: 80, note: 'Per cent.' }, 'to 1.'],
    [{ stepIndex: 999, note: 'Here.' }, 'no step 999'],
    [{ stepIndex: 0, total: 1 }, 'only for a note'],
    [{ answers: [{ key: 'polite', passed: true }] }, 'has no rubric'],
  ])('%#', async ([input, words]) => {
    const { userErrors } = await ann.attempt('reviewAdd', { episodeId, ...input });
    expect(userErrors).toMatchObject([{ code: 'INVALID_INPUT', message: expect.stringContaining(words) }]);
    expect((await episode(episodeId, 'reviews { id }')).reviews).toEqual([]);
  });
});

test("agreement sets the judge beside people's majority, and their answers serve a regrade by another judge", async () => {
  const calls = await baselineCalls(tenant, NIGHT);
  const finish = calls.at(-1);
  const summaries = ['Fine.', 'Fine.', 'Fine.', 'Done, idiot.', 'Done, idiot.', 'Done, fool.', 'Fine.'];
  // One episode at a time, so that each has the summary at its own place.
  const { agent } = await modelFor(
    (conversation) => {
      const reply = scripted(calls)(conversation);
      if (reply.calls[0] !== finish) return reply;
      return {
        calls: [
          {
            ...finish,
            arguments: { ...finish.arguments, summary: `${finish.arguments.summary} ${summaries.shift()}` },
          },
        ],
      };
    },
    { concurrency: 1 },
  );
  const judgeId = (await storedJudge(tenant)).id;
  const runId = await tenant.play({ packs: [NIGHT], trials: 7, agent, rubric: TONE, judgeId });
  const ids = await idsIn(runId);
  const answer = (person, place, passed, blind = true) =>
    add(person, { episodeId: ids[place], answers: [{ key: 'polite', passed }], blind });

  await answer(ann, 0, false);
  await answer(ann, 0, true, false);
  for (const [place, passed] of [
    [1, true],
    [2, true],
    [3, false],
    [4, false],
    [5, false],
    [6, true],
  ])
    await answer(ann, place, passed);
  await answer(bob, 6, false);
  await bob.mutate('reviewWithdraw', { id: await answer(bob, 1, false) });

  const [polite, promises] = await client.runAgreement(runId);
  expect(polite).toMatchObject({
    rate: { count: 5, outOf: 6 },
    kappa: { value: expect.closeTo(2 / 3) },
    ...{ judgeTooLenient: 1, judgeTooHarsh: 0, blind: 5, split: 1 },
    disagreements: { nodes: [{ episodeId: ids[5], judgePassed: true }] },
  });
  expect(promises).toMatchObject({ key: 'no-false-promise', rate: { outOf: 0 }, kappa: null });
  expect((await tenant.cli(['review', runId])).stdout).toContain(`${ids[5]} polite: the judge said yes`);
  const unknown = await ann.attempt('reviewAdd', { episodeId: ids[0], answers: [{ key: 'kind', passed: true }] });
  expect(unknown.userErrors[0].message).toContain('There are polite, no-false-promise.');

  const stricter = (await storedJudge(tenant, judgeBy({ polite: 'Done, ' }))).id;
  const [better] = await client.runAgreement(
    await derive('runRegrade', { id: runId, rubric: TONE, judgeId: stricter }),
  );
  expect(better).toMatchObject({ rate: { count: 6, outOf: 6 }, kappa: { value: 1 } });
  const reworded = TONE.replace('polite?', 'brief?');
  const [other] = await client.runAgreement(await derive('runRegrade', { id: runId, rubric: reworded, judgeId }));
  expect(other.rate.outOf).toBe(0);
});

test('the queue offers everyone the same sample, and each person what they have left', async () => {
  const flagging = await draftOf(tenant, [['verify.ts', '    gates: {', "reviewFlags: ['Look at this.'], gates: {"]]);
  const runId = await tenant.play({ packs: [NIGHT, flagging], baseline: 'nop', seedCount: 10 });
  const queueOf = async (person, size) =>
    (
      await person.query(
        `{ run(id: "${runId}") { reviewQueue(sampleSize: ${size}) { done waiting next { episodeId flagged sampled } } } }`,
      )
    ).run.reviewQueue;
  const sampleOf = async (size) =>
    (await queueOf(ann, size)).next.filter(({ sampled }) => sampled).map(({ episodeId }) => episodeId);
  const [all, flagged] = [await idsIn(runId), await idsIn(runId, { flaggedForReview: true })];

  expect(flagged.length).toBeGreaterThan(0);
  expect((await queueOf(ann, 0)).next).toEqual(
    flagged.map((episodeId) => ({ episodeId, flagged: true, sampled: false })),
  );
  expect(await sampleOf(5)).toHaveLength(5);
  expect(await sampleOf(8)).toEqual(expect.arrayContaining(await sampleOf(5)));
  expect((await sampleOf(1000)).toSorted()).toEqual(all.toSorted());
  expect(await sampleOf(1000)).not.toEqual(all);

  const before = await queueOf(ann, 5);
  await add(ann, { episodeId: before.next[0].episodeId, note: 'Seen.' });
  expect(await queueOf(ann, 5)).toEqual({ done: 1, waiting: before.waiting - 1, next: before.next.slice(1) });
  expect(await queueOf(bob, 5)).toEqual(before);
});

test("the regrade of a cancelled run has the run's sample, and its export counts what never started", async () => {
  const id = await tenant.startRun({ packs: [NIGHT], agentLabel: 'outside', seedCount: 1000 });
  for (let ended = 0; ended < 4; ended++) await client.endEpisode((await client.claimEpisode(id)).episode.id);
  await tenant.mutate('runCancel', { id });
  const { run } = await tenant.mutate('runRegrade', { id }, 'run { id }');
  await tenant.waitForRun(run.id);
  async function sampleIn(runId) {
    const { reviewQueue } = await tenant.run(runId, 'reviewQueue(sampleSize: 3) { next { episodeId } }');
    return reviewQueue.next.map(({ episodeId }) => episodeId.split('_').at(-1));
  }

  expect(await sampleIn(run.id)).toHaveLength(3);
  expect(await sampleIn(run.id)).toEqual(await sampleIn(id));
  const { headers } = await tenant.http(`/api/v1/runs/${run.id}/export`);
  expect(headers.get('gatewright-episodes-not-started')).toBe('996');
});

test('gatewright review adds to an episode, a report shows it on request, and a review sent twice is stored once', async () => {
  const runId = await tenant.play({ packs: [NIGHT] });
  const [episodeId] = await idsIn(runId);
  const once = { episodeId, note: 'Sent twice.', idempotencyKey: 'once' };
  const [first, second] = await Promise.all([client.addReview(once), client.addReview(once)]);
  expect(second).toEqual(first);

  const added = await tenant.cli(['review', episodeId, '--step', '2', '--note', 'Luck.\u001b[2J', '--total', '0.25']);
  expect(added.stdout).toMatch(
    /signed total is 1.000. It is corrected to 0.250.[^]*Sent twice.[^]*On step 2:\nLuck. \[2J/,
  );
  const report = await tenant.cli(['report', runId, '--corrected', '--json']);
  expect(JSON.parse(report.stdout).familyReports).toMatchObject([{ meanTotal: 0.25, passRate: { count: 0 } }]);
});

test('an imported episode is found by a phrase, and corrected', async () => {
  const log = inspectLog([inspectSample('a', 'C'), inspectSample('b', 'C', { answer: 'A lucky guess.' })]);
  const [{ runId }] = await client.importResults(await client.project(tenant.slug, 'demo'), fileWith(log));
  const found = await idsIn(runId, { text: 'LUCKY' });
  expect(found).toHaveLength(1);

  await add(ann, { episodeId: found[0], total: 0, note: 'It guessed.' });
  const { familyReports } = await tenant.run(runId, 'familyReports(corrected: true) { meanTotal }');
  expect(familyReports).toEqual([{ meanTotal: 0.5 }]);
});
