import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll } from 'vitest';
import { buildPack, createRuntime, readPack } from '../../server/runtime/index.ts';
import { scoreJudgement } from '../../server/scoring/index.ts';

/** A runtime that is closed when the test file ends. */
export function testRuntime(options = {}) {
  const runtime = createRuntime({ threads: 1, ...options });
  afterAll(() => runtime.close());
  return runtime;
}

export function shippedPack(key) {
  return { id: key, ...JSON.parse(readFileSync(`dist/packs/${key}.json`, 'utf8')) };
}

/** The pack of `pack new`, with `[file, old text, new text]` edits and other manifest fields. */
export async function refundDesk(edits = [], fields = {}) {
  const { manifest, files } = await readPack('environments/templates/refund-desk');
  for (const [file, before, after] of edits) {
    if (!files[file].includes(before)) throw new Error(`${file} does not hold ${before}`);
    files[file] = files[file].replace(before, after);
  }
  return { id: randomUUID(), ...(await buildPack({ manifest: { ...manifest, ...fields }, files })) };
}

export const tasksFor = (count) => Array.from({ length: count }, (_, index) => ({ seed: index + 1, trial: 0 }));

/** Plays one episode as an agent would. `play` gets a function that makes a call and gives its result. */
export async function playEpisode(runtime, pack, seed, play) {
  const session = await runtime.open(pack, seed);
  await play(async (tool, args = {}) => (await session.call(tool, args)).result, session);
  await session.end('agent_stopped');
  const judgement = await session.judge();
  await session.close();
  return { steps: session.steps, judgement, verdict: judgement.verdict, ...scoreJudgement(pack.manifest, judgement) };
}
