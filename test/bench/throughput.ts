import { startDeployed, startEmbedded } from '../support/server.ts';
import { inTurn, onNew, peakMiB, promptfoo, withModel } from './rig.ts';

const SCRIPTED_EPISODES = 10_000;
const MODEL_EPISODES = 3000;

function rateOn(startServer, seedCount, agent = undefined) {
  return onNew(startServer, async (tenant, server) => ({
    rate: seedCount / (await tenant.time({ seedCount, agent })),
    memory: peakMiB(server.process ?? server.workers[0]),
  }));
}

function against(measure, own, peer, times) {
  const figures = ({ rate, memory }) => `${rate.toFixed(0)} a second, ${memory.toFixed(0)} MiB`;
  return {
    measure,
    target: `${times} × promptfoo`,
    result: `${(own.rate / peer.rate).toFixed(1)} ×: ${figures(own)}; promptfoo ${figures(peer)}`,
    met: own.rate >= times * peer.rate,
  };
}

export async function scripted() {
  const { peer, deployed, embedded } = await inTurn({
    peer: () => promptfoo(SCRIPTED_EPISODES, 'scripted'),
    deployed: () => rateOn(startDeployed, SCRIPTED_EPISODES),
    embedded: () => rateOn(startEmbedded, SCRIPTED_EPISODES),
  });
  return [
    against('10,000 scripted episodes, deployed', deployed, peer, 10),
    against('The same, embedded', embedded, peer, 3),
  ];
}

export async function model() {
  const { peer, deployed } = await inTurn({
    peer: () => promptfoo(MODEL_EPISODES, 'model'),
    deployed: () => withModel(0, (agent) => rateOn(startDeployed, MODEL_EPISODES, { ...agent, concurrency: 500 })),
  });
  return [against('3,000 episodes through a model that answers at once, deployed', deployed, peer, 1.5)];
}

async function holdThousand(tenant, server, agent) {
  const id = await tenant.start({ seedCount: 1000, agent: { ...agent, concurrency: 1000 } });
  let atOnce = 0;
  for await (const { progress } of tenant.subscribe(
    `subscription { runUpdates(runId: "${id}") { progress { running } } }`,
  )) {
    atOnce = Math.max(atOnce, progress.running);
  }
  return { atOnce, seconds: await tenant.finish(id), memory: peakMiB(server.workers[0]) };
}

export async function waiting() {
  const { held } = await inTurn({
    held: () => withModel(1000, (agent) => onNew(startDeployed, (...rig) => holdThousand(...rig, agent))),
  });
  return [
    {
      measure: 'One worker, 1,000 episodes at once, 11 replies of 1 s each',
      target: '1 GiB or less',
      result: `${held.memory.toFixed(0)} MiB: ${held.atOnce} at once, all done in ${held.seconds.toFixed(1)} s`,
      met: held.atOnce === 1000 && held.memory <= 1024,
    },
  ];
}
