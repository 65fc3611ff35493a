import { startDeployed } from '../support/server.ts';
import { inTurn, millisecondsFor, onNew, peakMiB } from './rig.ts';

const TASKS = 1000;

const ratioOf = (large, small, unit, digits = 0) =>
  `${(large / small).toFixed(2)} ×: ${large.toFixed(digits)} against ${small.toFixed(digits)} ${unit}`;

function atMost(measure, times, large, small, unit, digits = 0) {
  const result = ratioOf(large, small, unit, digits);
  return { measure, target: `at most ${times} ×`, result, met: large <= times * small };
}

async function exportedLines(tenant, runId) {
  let lines = 0;
  for await (const chunk of (await tenant.http(`/api/v1/runs/${runId}/export?format=jsonl`)).body) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  }
  return lines;
}

function playAndExport(seedCount) {
  return onNew(startDeployed, async (tenant, server) => {
    const id = await tenant.start({ seedCount });
    const seconds = await tenant.finish(id);
    const lines = await exportedLines(tenant, id);
    if (lines !== seedCount) throw new Error(`The export has ${lines} of ${seedCount} episodes.`);
    return { seconds, worker: peakMiB(server.workers[0]), api: peakMiB(server.api) };
  });
}

export async function growth() {
  const { small, large } = await inTurn({ small: () => playAndExport(10_000), large: () => playAndExport(100_000) });
  return [
    atMost('Time, 100,000 episodes against 10,000', 11, large.seconds, small.seconds, 's', 1),
    atMost("The worker's memory, for the same", 1.3, large.worker, small.worker, 'MiB'),
    atMost("The api's memory, exporting the same", 1.3, large.api, small.api, 'MiB'),
  ];
}

// With no worker at play, so that the figure is that of the api alone.
export function start() {
  return onNew(startDeployed, async (tenant, server) => {
    await server.workers[0].stop();
    async function startAndCancel(seedCount) {
      let id;
      const ms = await millisecondsFor(async () => (id = await tenant.start({ seedCount })));
      await tenant.mutate('runCancel', { id });
      return { ms };
    }
    const { small, large } = await inTurn({ small: () => startAndCancel(1000), large: () => startAndCancel(1e6) });
    return [atMost('`runStart`, 1,000,000 episodes against 1,000', 3, large.ms, small.ms, 'ms')];
  });
}

const REPORT = `familyReports { family progress { scored } meanTotal standardError
  gates { gate { key } passRate { value low high } } stages { meanScore } reliability(k: 4) { passAtK passHatK } }`;

// Every one of the episodes is played, by the cheapest baseline. None is copied into the database.
export function report() {
  return onNew(startDeployed, async (tenant) => {
    async function projectWith(slug, episodes) {
      const plan = { baseline: 'nop', seedCount: TASKS, trials: episodes / TASKS };
      await tenant.ended(await tenant.start({ projectId: await tenant.newProject(slug), ...plan }));
      const ask = () =>
        tenant.query(`{ project(organizationSlug: "${tenant.slug}", projectSlug: "${slug}") { ${REPORT} } }`);
      const { scored } = (await ask()).project.familyReports[0].progress;
      if (scored !== episodes) throw new Error(`The report covers ${scored} of ${episodes} episodes.`);
      return async () => ({ ms: await millisecondsFor(ask) });
    }
    const { small, large } = await inTurn({
      small: await projectWith('small', 100_000),
      large: await projectWith('large', 1_000_000),
    });
    return [
      {
        measure: "A project's family report, 1,000,000 episodes against 100,000",
        target: 'at most 2 ×, and 300 ms',
        result: ratioOf(large.ms, small.ms, 'ms'),
        met: large.ms <= Math.min(300, 2 * small.ms),
      },
    ];
  });
}
