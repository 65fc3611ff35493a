import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { certifyPack, sandboxProblem } from '../../server/runtime/index.ts';
import { shippedPack, testRuntime } from '../support/packs.ts';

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
