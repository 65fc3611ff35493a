import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { certifyPack, sandboxProblem } from '../../server/runtime/index.ts';
import { scoreJudgement } from '../../server/scoring/index.ts';
import { shippedPack, tasksFor, testRuntime } from '../support/packs.ts';

const runtime = testRuntime();
const keys = readdirSync('environments/packs').map((file) => file.replace(/\.json$/, ''));

test.for(keys)('%s passes certification, and its committed result is current', async (key, { skip }) => {
  const pack = shippedPack(key);
  const problem = pack.manifest.sandboxProvider === 'isolated' && !process.env.CI && (await sandboxProblem());
  if (problem) skip(problem);

  const certification = await certifyPack(runtime, pack, { shipped: true });

  expect(certification.checks.filter(({ status }) => status !== 'passed')).toEqual([]);
  const advice = `Run: npx gatewright pack check environments/packs/${key}.json --write`;
  expect(pack.certification, advice).toEqual(certification);
});

const workKeys = keys.filter((key) => shippedPack(key).manifest.sandboxProvider === 'work');

test.for(workKeys)(
  "%s: the oracle's steps from one seed fail on at least 19 in 20 of the other solvable ones",
  async (key) => {
    const pack = shippedPack(key);
    const [{ steps }, ...others] = (await runtime.playBatch(pack, 'oracle', tasksFor(50)))
      .map((episode, index) => ({ ...episode, seed: index + 1 }))
      .filter(({ judgement }) => judgement.verdict.report.status === 'done');

    const moved = await runtime.rehearse(
      pack,
      others.map(({ seed }) => ({ seed, steps })),
    );

    const failing = moved.filter(({ judgement }) => !scoreJudgement(pack.manifest, judgement).passed);
    expect(failing.length / others.length).toBeGreaterThanOrEqual(0.95);
  },
);
