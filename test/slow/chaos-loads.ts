// Work that goes on while the chaos test breaks things. Each load plays only the share that `allow` has given it, and
// `allow` resolves once some of that share is under way, so every fault meets it in the middle of its episodes.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { baselineCalls, modelFor } from '../support/agents.ts';
import { callTool, claimWithKey, insist } from '../support/gateway.ts';
import { scripted } from '../support/model-server.ts';
import { until } from '../support/processes.ts';

const AGENTS_AT_ONCE = 16;
/** A worker gives a silent model call up after this long, and counts it as an error with no tokens. */
const SILENCE_MS = 10 * 60_000;

function pace(total, timeoutMs) {
  let asked = 0;
  let begun = 0;
  let allowed = 0;
  return {
    /** Waits until one more may begin. False once all have been given out. */
    async next() {
      const number = ++asked;
      await until(() => number <= allowed || allowed === total, 'its share', timeoutMs);
      begun++;
      return number <= total;
    },
    async allow(share) {
      const before = allowed;
      allowed = Math.ceil(total * share);
      await until(() => begun > before, 'the next share to begin', timeoutMs);
    },
  };
}

/** Outside agents repeat what the scripted baseline `two-payments` did, through any gateway, and send some calls twice. */
export async function outsideLoad(tenant, pack, episodes, gatewayUrls, timeoutMs) {
  const plan = { packs: [pack], seedCount: episodes / 5, trials: 5 };
  const undisturbed = await tenant.play({ ...plan, baseline: 'two-payments' });
  const exported = await (await tenant.http(`/api/v1/runs/${undisturbed}/export`)).text();
  const records = exported.trim().split('\n').map(JSON.parse);
  const runId = await tenant.startRun({ ...plan, agentLabel: 'outside' });
  const { next, allow } = pace(episodes, timeoutMs);
  let requests = 0;

  async function playOne() {
    const key = randomUUID();
    const claim = await until(() => insist(() => claimWithKey(tenant, runId, key)), 'a claim', timeoutMs);
    const { seed, trial } = claim.episode;
    for (const [id, step] of records[(seed - 1) * 5 + trial].steps.entries()) {
      const send = () => {
        const urls = gatewayUrls();
        return callTool({ ...claim, mcpUrl: `${urls[++requests % urls.length]}/mcp` }, id, step);
      };
      expect(await insist(send)).toEqual(step.result);
      if (requests % 7 === 0) expect(await insist(send)).toEqual(step.result);
    }
  }
  async function playAll() {
    while (await next()) await playOne();
  }

  return {
    allow,
    played: Promise.all(Array.from({ length: AGENTS_AT_ONCE }, playAll)),
    async check() {
      const outcomes = (id) => tenant.episodes(id, 'seed trial total stepCount');
      const report = 'status familyReports { complete passRate { count outOf } gatePassRate { count } }';
      expect(await outcomes(runId)).toEqual(await outcomes(undisturbed));
      expect(await tenant.run(runId, report)).toEqual(await tenant.run(undisturbed, report));
    },
  };
}

/** A stand-in model solves every episode. Its usage is never more than was billed, and what is missing is reported. */
export async function modelLoad(tenant, pack, episodes, timeoutMs) {
  const calls = await baselineCalls(tenant, pack);
  const { next, allow } = pace(episodes * calls.length, timeoutMs);
  let givenUp = 0;
  async function answerInItsShare(asked) {
    const askedAt = Date.now();
    await next();
    if (Date.now() - askedAt > SILENCE_MS) givenUp++;
    return scripted(calls)(asked);
  }
  const { agent, load } = await modelFor(answerInItsShare, { concurrency: 2 });
  const runId = await tenant.startRun({ packs: [pack], agent, trials: episodes });

  return {
    allow,
    async check() {
      await tenant.waitForRun(runId);
      const { inputTokens, lostCalls } = (await tenant.run(runId, 'usage { inputTokens lostCalls }')).usage;
      const right = { total: 1, stepCount: calls.length };
      expect(await tenant.episodes(runId, 'total stepCount')).toEqual(Array(episodes).fill(right));
      expect(inputTokens).toBeLessThanOrEqual(100 * load.calls);
      expect(inputTokens + 100 * lostCalls).toBeGreaterThanOrEqual(100 * (load.calls - givenUp));
    },
  };
}
