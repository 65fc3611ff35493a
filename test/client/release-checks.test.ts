import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

const packs = ['night-shift-cover', 'checkout-console-clone'];
const tenant = await newTenant();
const cli = (line) => tenant.cli(line.split(' '));

await tenant.play({ packs, baseline: 'nop', seedCount: 30, tags: ['main'] });
const good = await tenant.play({ packs, seedCount: 30, tags: ['main'] });
const cancelled = await tenant.startRun({ packs, agentLabel: '<img src=x> | *', seedCount: 30, tags: ['main'] });
await tenant.mutate('runCancel', { id: cancelled });
const sloppy = await tenant.play({ packs, baseline: 'sloppy', seedCount: 30, trials: 3 });

test('compare passes an equal run against the latest completed run of a tag, and fails a worse one', async () => {
  const equal = await cli(`compare tag:main ${await tenant.play({ packs, seedCount: 30 })} --each-family --json`);
  const worse = await cli(`compare tag:main ${sloppy} --metric hard-rule --each-family --max-drop 0.05`);

  expect([equal.code, JSON.parse(equal.stdout).base.id]).toEqual([0, good]);
  expect(worse).toMatchObject({ code: 1, stdout: expect.stringContaining('All families: hard-rule is worse') });
  expect(await cli(`compare ${sloppy} ${good}`)).toMatchObject({ code: 0, stdout: expect.stringContaining('better') });
});

test('a drop that is inconclusive fails only past --max-drop', async () => {
  const idle = await tenant.play({ packs, baseline: 'nop' });

  expect(await cli(`compare ${good} ${idle}`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('inconclusive'),
  });
  expect(await cli(`compare ${good} ${idle} --max-drop 0`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('past 0'),
  });
});

test.for([
  ['an incomplete run', async () => cancelled, /incomplete: 0 of 60/],
  ['a missing family', () => tenant.play({ packs: packs.slice(0, 1), seedCount: 5 }), /app-clone is missing/],
  ['nothing to pair', () => tenant.play({ packs, firstSeed: 100 }), /nothing to pair/],
  ['a tag that no run has', async () => 'tag:nightly', /no completed run with the tag "nightly"/],
  ['a run that does not exist', async () => 'run_1', /no run/],
])('compare exits 2 on %s', async ([, candidate, message]) => {
  const { code, stdout, stderr } = await cli(`compare ${good} ${await candidate()}`);

  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("the Markdown summary has a table, and an agent's name stays text in it", async () => {
  const { stdout } = await cli(`compare ${good} ${cancelled} --markdown`);

  expect(stdout).toMatch(/^\| Family \| Base \|.*\n\| --- \| --: \|/m);
  expect(stdout).toContain('\\<img src=x\\> \\| \\*');
});

test.for([
  [`report ${good} --floor total=1 --floor hard-rule=1`, 0, /Every floor is met/],
  [`report ${sloppy} --floor total=0`, 0, /Every floor is met/],
  [`report ${sloppy} --floor all-gates=0.99`, 1, /scheduling, sloppy: all-gates is 0\.\d+, below 0.99/],
  [`report ${good} --floor gate:no-such-gate=0.5`, 2, /No result has the metric gate:no-such-gate/],
  [`report ${cancelled} --floor total=0`, 2, /0 of 30 episodes are scored/],
  ['report --label sloppy --family scheduling --floor passed=0.99', 1, /passed is 0/],
  ['report --tag none --floor passed=0.5', 2, /No run matches/],
  ['run --pack night-shift-cover --baseline nop --floor coverage=0.5', 1, /coverage is 0.0000/],
])('floors set the exit code (%#)', async ([line, expected, message]) => {
  const { code, stdout, stderr } = await cli(line);

  expect([code, stdout + stderr]).toEqual([expected, expect.stringMatching(message)]);
});

test("stats gives a run's own figures from its CSV export", async () => {
  const file = join(tempFolder(), 'run.csv');
  const runId = await tenant.play({ packs: packs.slice(0, 1), baseline: 'sloppy', seedCount: 12, trials: 3 });
  await cli(`export ${runId} --format csv --output ${file}`);
  const summary = JSON.parse((await cli(`stats ${file} --json`)).stdout);
  const [report] = JSON.parse((await cli(`report ${runId} --json`)).stdout).familyReports;

  expect(summary).toMatchObject({
    meanReward: expect.closeTo(report.meanTotal, 9),
    standardError: expect.closeTo(report.standardError, 9),
  });
});
