import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../server/client/public.ts';
import { until } from '../support/processes.ts';
import { startDeployed, startEmbedded } from '../support/server.ts';
import { newTenant } from '../support/tenant.ts';

// The long form is `npm run chaos`.
const EPISODES = Number(process.env.CHAOS_EPISODES ?? 1500);
const ROUNDS = EPISODES > 5000 ? 3 : 1;
const seed = Number(process.env.CHAOS_SEED ?? 1);
const TIMEOUT_MS = 120_000 + 60 * EPISODES;
const SETTINGS = { GATEWRIGHT_LEASE_SECONDS: '4' };
const PLAN = { packs: ['checkout-console-clone'], baseline: 'sloppy', seedCount: EPISODES / 5, trials: 5 };

/** Each fault once a round, in a seeded order, at seeded points in the first half of the run. */
function schedule(faults) {
  const names = Array(ROUNDS).fill(Object.keys(faults)).flat();
  const all = { minLength: names.length, maxLength: names.length };
  const arbitrary = fc.tuple(fc.shuffledSubarray(names, all), fc.array(fc.integer({ min: 1, max: EPISODES / 2 }), all));
  const [[order, points]] = fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true });
  return points.sort((a, b) => a - b).map((afterResults, index) => ({ afterResults, name: order[index] }));
}

async function survives(server, faults) {
  onTestFinished(server.stop);
  const tenant = await newTenant(server);
  const totalsOf = async (runId) =>
    (await tenant.episodes(runId, 'seed trial total')).map((each) => Object.values(each));
  const undisturbed = await tenant.startRun(PLAN);
  await tenant.waitForRun(undisturbed, TIMEOUT_MS);

  // With few episodes running at once, the run lasts until every fault has had its turn.
  const allowRunning = (runningQuota) =>
    tenant.mutate('organizationUpdate', { id: tenant.organizationId, runningQuota });
  await allowRunning(Math.ceil(EPISODES / 300));
  const client = createClient(tenant);
  const runId = await tenant.startRun(PLAN);
  const seen = new Map();
  async function watch() {
    for await (const { episodes } of client.watchRun(runId)) {
      for (const { id, status, total } of episodes) if (status === 'SCORED') seen.set(id, total);
    }
  }
  async function disturb() {
    for (const { afterResults, name } of schedule(faults)) {
      await until(() => seen.size >= afterResults, `${afterResults} results`, TIMEOUT_MS);
      expect(seen.size, `The run ended before: ${name}`).toBeLessThan(EPISODES);
      await faults[name]();
    }
    await client.run(runId);
    await allowRunning(null);
  }
  await Promise.all([watch(), disturb()]);

  const stored = await tenant.episodes(runId, 'id total');
  const report = 'status progress { scored running } familyReports { passRate { count outOf } gatePassRate { count } }';
  expect(stored).toHaveLength(EPISODES);
  expect(await totalsOf(runId)).toEqual(await totalsOf(undisturbed));
  expect(await tenant.run(runId, report)).toEqual(await tenant.run(undisturbed, report));
  expect(seen).toEqual(new Map(stored.map(({ id, total }) => [id, total])));
}

test('a deployment loses nothing when its parts are killed', { timeout: TIMEOUT_MS }, async () => {
  const server = await startDeployed(SETTINGS, { workers: 2 });
  const killWorker = (index) => async () => {
    await server.workers[index].stop('SIGKILL');
    server.workers[index] = await server.start('worker');
  };
  await survives(server, {
    'kill one worker': killWorker(0),
    'kill the other worker': killWorker(1),
    'flush Redis': server.redis.flush,
    'kill Redis': server.redis.crash,
    'crash PostgreSQL': server.postgres.crash,
    async 'kill the api'() {
      await server.api.stop('SIGKILL');
      server.api = await server.start('api');
    },
  });
});

test('the embedded server loses nothing when it is killed', { timeout: TIMEOUT_MS }, async () => {
  const server = await startEmbedded(SETTINGS);
  const kill = () => server.restart('SIGKILL');
  await survives(server, { kill, 'kill again': kill });
});
