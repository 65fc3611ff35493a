import { setTimeout as sleep } from 'node:timers/promises';
import { collect } from '../support/caller.ts';
import { startDeployed } from '../support/server.ts';
import { inTurn, millisecondsFor, onNew, quantile, QUICK_ROUNDS, rosterTenant, withModel } from './rig.ts';

const SUBSCRIBERS = 200;
const EPISODES = 60;

const updatesOf = (runId) => `subscription { runUpdates(runId: "${runId}") { status progress { scored }
  episodes { id endedAt total stages { stage { key } score } lostPoints { key points reasons { message } } } } }`;

// An episode's `endedAt` is set before it is signed and committed, so this overstates the time since the commit.
async function resultsSeen(tenant, runId) {
  const results = [];
  let joinedAt;
  for await (const { episodes } of tenant.subscribe(updatesOf(runId))) {
    joinedAt ??= Date.now();
    const ends = episodes.map(({ endedAt }) => Date.parse(endedAt)).filter((end) => end >= joinedAt);
    results.push(...ends.map((end) => ({ end, delay: Date.now() - end })));
  }
  return { joinedAt, results };
}

async function watchTogether(tenant, agent) {
  const id = await tenant.start({ seedCount: EPISODES, agent: { ...agent, concurrency: 1 } });
  const startedAt = Date.now();
  const seen = await Promise.all(Array.from({ length: SUBSCRIBERS }, () => resultsSeen(tenant, id)));
  await tenant.finish(id);
  const allJoinedAt = Math.max(...seen.map(({ joinedAt }) => joinedAt));
  const all = seen.flatMap(({ results }) => results);
  const later = all.filter(({ end }) => end >= allJoinedAt);
  if (later.length < 0.8 * SUBSCRIBERS * EPISODES) throw new Error(`Only ${later.length} results were seen live.`);
  const slowEnd = (results) =>
    quantile(
      results.map(({ delay }) => delay),
      0.95,
    );
  return { ms: slowEnd(all), laterMs: slowEnd(later), joinSeconds: (allJoinedAt - startedAt) / 1000 };
}

export async function subscribers() {
  // A new server for each round, since a warm one lets them join sooner.
  const { live } = await withModel(20, (agent) =>
    inTurn({ live: () => onNew(startDeployed, (tenant) => watchTogether(tenant, agent)) }),
  );
  const row = (measure, ms) => ({ measure, target: '100 ms or less', result: `${ms} ms`, met: ms <= 100 });
  return [
    row("From an episode's end to each of 200 subscribers, 95th percentile", live.ms),
    row(`The same, without the ${live.joinSeconds.toFixed(1)} s in which they all join`, live.laterMs),
  ];
}

export function fairness() {
  return onNew(startDeployed, async (busy, server) => {
    const other = await rosterTenant(server);
    const crowd = await busy.start({ seedCount: 500_000 });
    async function single() {
      await sleep(2000);
      return { ms: await millisecondsFor(async () => collect(other.subscribe(updatesOf(await other.start({}))))) };
    }
    const { ms } = (await inTurn({ single }, QUICK_ROUNDS)).single;
    const { planned, scored } = (await busy.run(crowd)).progress;
    if (planned - scored < 100_000) throw new Error('Fewer than 100,000 episodes were queued.');
    const measure = "Another tenant's single episode, while over 100,000 are queued";
    return [{ measure, target: '1 s or less', result: `${ms.toFixed(0)} ms`, met: ms <= 1000 }];
  });
}
