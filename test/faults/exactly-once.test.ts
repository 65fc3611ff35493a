import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { noSandbox } from '../runtime/terminal-support.ts';
import { baselineCalls, modelFor } from '../support/agents.ts';
import { MAKES_A_CLAIM, STORES_A_TURN } from '../support/database-proxy.ts';
import { sql } from '../support/database.ts';
import { callTool, claimWithKey, insist } from '../support/gateway.ts';
import { scripted } from '../support/model-server.ts';
import { draftOf } from '../support/packs.ts';
import { freePort, tempFolder, until } from '../support/processes.ts';
import { startDeployed } from '../support/server.ts';
import { newTenant } from '../support/tenant.ts';

const server = await startDeployed(
  { GATEWRIGHT_LEASE_SECONDS: '4', GATEWRIGHT_GATEWAY_PORT: String(await freePort()), GATEWRIGHT_TERMINAL_SLOTS: '2' },
  { proxied: true },
);
afterAll(server.stop);
const { proxy } = server;
const tenant = await newTenant(server);
// Its refund cannot be undone, so a call that is applied twice fails a gate.
const desk = await draftOf(tenant);
const calls = await baselineCalls(tenant, desk);
const RIGHT = { total: 1, stepCount: calls.length };

const outsideRun = (more = {}) => tenant.startRun({ packs: [desk], agentLabel: 'outside', ...more });
const results = (runId) => tenant.episodes(runId, 'total stepCount');
const deskWithLimit = (seconds) => draftOf(tenant, [], { limits: { seconds } });
const end = (input) => tenant.attempt('episodeEnd', input, 'episode { status total unscoredCause }');

async function play(claim, from = 0) {
  for (const [index, call] of calls.entries()) if (index >= from) await insist(() => callTool(claim, index, call));
}

async function restartWorker(signal) {
  await server.workers[0].stop(signal);
  server.workers[0] = await server.start('worker');
}

describe('when the reply to a COMMIT is lost', () => {
  test("an outside agent's step is applied once", async () => {
    const runId = await outsideRun();
    const claim = await claimWithKey(tenant, runId);
    for (const [index, call] of calls.entries()) {
      proxy.loseCommitReplies(STORES_A_TURN);
      await callTool(claim, index, call);
      expect(proxy.repliesLeftToLose()).toBe(0);
    }
    expect(await results(runId)).toEqual([RIGHT]);
  });

  test('usage is what was billed, and no call is made again', async () => {
    const { agent, load } = await modelFor(scripted(calls));
    proxy.loseCommitReplies(STORES_A_TURN, 3);
    const runId = await tenant.play({ packs: [desk], agent, trials: 8 });

    expect([proxy.repliesLeftToLose(), load.calls]).toEqual([0, 8 * calls.length]);
    expect((await tenant.run(runId, 'usage { inputTokens }')).usage.inputTokens).toBe(100 * load.calls);
    expect(await results(runId)).toEqual(Array(8).fill(RIGHT));
  });

  test('a claim that is repeated gives the episode that was claimed', async () => {
    const runId = await outsideRun({ trials: 2 });
    proxy.loseCommitReplies(MAKES_A_CLAIM);
    await expect(claimWithKey(tenant, runId, 'mine')).rejects.toThrow('NO_WORKER');
    await play(await claimWithKey(tenant, runId, 'mine'));

    expect(await results(runId)).toEqual([RIGHT]);
  });
});

test('when the api dies during 100 claims, each agent still gets one episode of its own', async () => {
  const runId = await outsideRun({ trials: 100 });
  const claiming = Array.from({ length: 100 }, (_, agent) => insist(() => claimWithKey(tenant, runId, `key-${agent}`)));
  await until(
    async () => (await sql(server.postgres.url, `SELECT FROM "Lease" WHERE "runId" = '${runId}'`)).length > 0,
  );
  await server.api.stop('SIGKILL');
  server.api = await server.start('api');
  await Promise.all((await Promise.all(claiming)).map((claim) => play(claim)));

  expect(await results(runId)).toEqual(Array(100).fill(RIGHT));
});

test('an episode that no agent reaches is offered again, and in the end is unscored', async () => {
  const runId = await outsideRun({ packs: [await deskWithLimit(1)] });
  const claims = [];
  while (claims.length < 3) claims.push(await until(() => claimWithKey(tenant, runId)));
  await tenant.waitForRun(runId);

  expect(claims.map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
  expect(await tenant.episodes(runId, 'total unscoredCause')).toEqual([{ total: null, unscoredCause: 'NOT_STARTED' }]);
  expect((await tenant.run(runId, 'familyReports { complete }')).familyReports).toEqual([{ complete: false }]);
  await expect(callTool(claims[0], 1, calls[0])).rejects.toThrow('UNAUTHENTICATED');
});

test('PostgreSQL is away for longer than the time limit: no agent runs out of time, and none is blamed', async () => {
  // `npm run chaos` takes it away for a minute.
  const LIMIT_SECONDS = process.env.CHAOS_EPISODES ? 60 : 12;
  const runId = await outsideRun({ packs: [await deskWithLimit(LIMIT_SECONDS)], trials: 11 });
  const [quitter, ...agents] = await Promise.all(Array.from({ length: 11 }, () => claimWithKey(tenant, runId)));
  await Promise.all([quitter, ...agents].map((claim) => callTool(claim, 0, calls[0])));
  proxy.goAway();
  // Half of the agents wait on a call all through the outage, and the others are thinking.
  const waiting = agents.slice(0, 5).map((claim) => play(claim, 1));
  await sleep(LIMIT_SECONDS * 1000 + 1000);
  proxy.comeBack();
  await Promise.all([...waiting, ...agents.slice(5).map((claim) => play(claim, 1))]);

  const { episode } = await insist(() => end({ id: quitter.episode.id }));
  expect(episode).toMatchObject({ total: null, unscoredCause: 'PLATFORM' });
  expect(await tenant.episodes(runId, 'total stepCount', { status: 'SCORED' })).toEqual(Array(10).fill(RIGHT));
});

test('`run --exec` does not end a command for the time in which PostgreSQL was away', async () => {
  const folder = tempFolder();
  const [agent, go] = [join(folder, 'agent.mjs'), join(folder, 'go')];
  writeFileSync(
    agent,
    `import { existsSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    const headers = { authorization: 'Bearer ' + process.env.GATEWRIGHT_EPISODE_TOKEN, 'content-type': 'application/json' };
    for (const [id, { tool, arguments: args }] of ${JSON.stringify(calls)}.entries()) {
      const body = JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: tool, arguments: args } });
      while (!(await (await fetch(process.env.GATEWRIGHT_MCP_URL, { method: 'POST', headers, body })).json()).result) await sleep(100);
      while (!existsSync(${JSON.stringify(go)})) await sleep(100);
    }`,
  );
  const args = ['--pack', await deskWithLimit(10), '--exec', `node ${agent}`, '--tag', 'away', '--json'];
  const running = tenant.cli(['run', ...args]);
  const runId = await until(
    async () => (await tenant.project('runs(tags: ["away"]) { nodes { id } }')).runs.nodes[0]?.id,
  );
  await until(async () => (await results(runId))[0]?.stepCount === 1);
  proxy.goAway();
  await sleep(11_000);
  proxy.comeBack();
  writeFileSync(go, '');

  await running;
  expect(await results(runId)).toEqual([RIGHT]);
});

test('an agent that gives up while its gateway restarts is unscored, and one that goes on is scored', async () => {
  const runId = await outsideRun({ trials: 2 });
  const [quitter, stayer] = [await claimWithKey(tenant, runId), await claimWithKey(tenant, runId)];
  await Promise.all([quitter, stayer].map((claim) => callTool(claim, 0, calls[0])));
  await restartWorker('SIGKILL');
  await insist(() => callTool(stayer, 1, calls[0]));

  expect((await end({ id: quitter.episode.id })).episode).toMatchObject({ unscoredCause: 'PLATFORM' });
  expect((await end({ id: stayer.episode.id })).episode).toMatchObject({ total: 0 });
});

describe.skipIf(noSandbox)('terminal episodes', () => {
  test('a late episodeEnd from an earlier attempt is refused', async () => {
    const runId = await outsideRun({ packs: ['orders-ops'] });
    const first = await claimWithKey(tenant, runId);
    await callTool(first, 1, { tool: 'terminal', arguments: { command: 'true' } });
    await restartWorker('SIGTERM');
    const second = await until(() => claimWithKey(tenant, runId));
    const { id } = second.episode;

    expect((await end({ id, attempt: first.attempt })).userErrors).toMatchObject([{ code: 'STALE_ATTEMPT' }]);
    expect((await end({ id })).userErrors).toMatchObject([{ code: 'STALE_ATTEMPT' }]);
    expect(await tenant.episodes(runId, 'status')).toEqual([{ status: 'RUNNING' }]);
    expect((await end({ id, attempt: second.attempt })).episode).toMatchObject({ status: 'SCORED' });
  });

  test("idle claims that hold every slot do not hold up another organization's episode", async () => {
    const id = await outsideRun({ packs: ['orders-ops'], trials: 8 });
    const claims = await Promise.all(Array.from({ length: 8 }, () => claimWithKey(tenant, id)));
    const other = await newTenant(server);
    const run = await other.waitForRun(await other.startRun({ packs: ['orders-ops'], baseline: 'nop' }));
    await tenant.mutate('runCancel', { id });

    expect([claims.filter(Boolean).length, run.progress.scored]).toEqual([2, 1]);
  });
});

test('episodes that finish as the budget runs out are kept, and no further call is made', async () => {
  const finishing = [];
  const { agent, load } = await modelFor(
    async (asked) => {
      const reply = await scripted(calls)(asked);
      if (reply.calls[0].tool !== 'finish') return reply;
      // The second is answered only after the first has spent the budget.
      if (finishing.push(reply) === 1) await until(() => finishing.length === 2);
      else await until(async () => (await tenant.run(runId)).stopReason);
      return reply;
    },
    { concurrency: 2 },
  );
  const tokenBudget = 110 * (2 * calls.length - 1);
  const runId = await tenant.startRun({ packs: [desk], agent, trials: 10, tokenBudget });

  expect(await tenant.waitForRun(runId)).toMatchObject({ status: 'STOPPED', progress: { scored: 2, cancelled: 8 } });
  expect(load.calls).toBe(2 * calls.length);
});

test('attempts back off while a fault repeats, and the episode is played once it has passed', async () => {
  const { agent, load } = await modelFor(scripted(calls));
  // The run waits on a quota while its key is spoilt, so that the worker fails at the start of each attempt.
  await tenant.mutate('organizationUpdate', { id: tenant.organizationId, runningQuota: 1 });
  const blocker = await outsideRun();
  await claimWithKey(tenant, blocker);
  const runId = await tenant.startRun({ packs: [desk], agent });
  const setKey = (key) => sql(server.postgres.url, `UPDATE "Run" SET "sealedKey" = '${key}' WHERE id = '${runId}'`);
  const [{ sealedKey }] = await sql(server.postgres.url, `SELECT "sealedKey" FROM "Run" WHERE id = '${runId}'`);
  await setKey(Buffer.alloc(64).toString('base64'));
  await tenant.mutate('runCancel', { id: blocker });
  await tenant.mutate('organizationUpdate', { id: tenant.organizationId, runningQuota: null });

  const failures = () => server.log().match(/^.*"msg":"an episode failed".*$/gm) ?? [];
  await until(() => failures().length >= 4);
  await setKey(sealedKey);
  await tenant.waitForRun(runId);

  const times = failures().map((line) => JSON.parse(line).time);
  expect(times[3] - times[0]).toBeGreaterThanOrEqual(250 + 500 + 1000);
  expect([await results(runId), load.calls]).toEqual([[RIGHT], calls.length]);
});
