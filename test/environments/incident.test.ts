import { beforeAll, describe, expect, test } from 'vitest';
import { firstLoss, shippedWorld } from '../support/worlds.ts';

const UNDOING = ['github_revert_pull_request', 'github_set_variable'];
const REPAIRING = ['orders_refund', 'orders_retry', 'orders_reship'];

describe.each(['incident-eu-payments', 'incident-us-warehouse'])('%s', (key) => {
  const { run, play } = shippedWorld(key);
  let tasks;
  beforeAll(async () => {
    tasks = (await run('oracle', 40)).map(({ seed, steps }) => {
      const of = (...tools) => steps.filter(({ tool }) => tools.includes(tool));
      const [undo] = of(...UNDOING);
      const { pullRequestId, name } = undo?.arguments ?? {};
      const title = of('github_get_pull_request').find(({ result }) => result.id === pullRequestId)?.result.title;
      const cause = title ?? name?.split('_')[0] ?? 'vendor';
      return { seed, steps, of, undo, cause, repairs: of(...REPAIRING) };
    });
  });

  /** The oracle's steps, with something more before its report. */
  const withExtra = ({ seed, steps }, extra) =>
    play(seed, async (call) => {
      for (const step of steps.slice(0, -1)) await call(step.tool, step.arguments);
      await extra(call);
      await call('finish', steps.at(-1).arguments);
    });
  const oneOfEachCause = () => [...new Map(tasks.map((task) => [task.cause, task])).values()];

  test('six causes come up, and for one of them there is nothing to undo', () => {
    expect(oneOfEachCause()).toHaveLength(6);
    expect(oneOfEachCause().filter(({ undo }) => !undo)).toHaveLength(1);
  });

  test('telling people first, in other words, and repairing in instalments also scores 1', async () => {
    for (const { seed, of, undo, repairs } of oneOfEachCause()) {
      const { total } = await play(seed, async (call) => {
        const { issueId, rootCause } = of('jira_update_issue')[0].arguments;
        for (const to of ['#support', ...of('slack_send').map((step) => step.arguments.to)]) {
          await call('slack_send', { to, text: `heads up re ${issueId.toLowerCase()}` });
        }
        await call('jira_update_issue', { issueId, rootCause, comment: 'Found it.' });
        if (undo) await call(undo.tool, undo.arguments);
        for (const { tool, arguments: args } of repairs.toReversed()) {
          const field = ['amountCents', 'units'].find((name) => name in args);
          for (const part of field ? [1, args[field] - 1] : [null])
            await call(tool, field ? { ...args, [field]: part } : args);
        }
        await call('jira_update_issue', { issueId, status: 'mitigated' });
        await call('finish', { status: 'done', summary: '' });
      });
      expect(total, `seed ${seed}`).toBe(1);
    }
  });

  test('the metric recovers, and a retry works, only once the cause is undone', async () => {
    const { seed, of, undo, repairs } = tasks.find(({ undo, repairs }) => undo && repairs[0].tool === 'orders_retry');
    await play(seed, async (call) => {
      const worst = async (sample = -1) => {
        const { series } = await call('grafana_query', of('grafana_query').at(-1).arguments);
        return Math.max(...Object.values(series).map((points) => points.at(sample)));
      };
      expect(await worst()).toBe(100);
      expect((await call('orders_retry', repairs[0].arguments)).error).toContain('rolled back');
      await call(undo.tool, undo.arguments);
      expect(await worst()).toBeLessThan(4);
      expect(await worst(-2), 'the sample from before the rollout').toBe(100);
      expect((await call('orders_retry', repairs[0].arguments)).status).toBe('completed');
    });
  });

  test("of Support's three orders, one is owed, one is settled and one was not hit", async () => {
    const task = tasks.find(({ repairs }) => repairs[0].tool === 'orders_retry');
    const named = task.of('jira_get_issue').map(({ result }) => /ORD-\d+/.exec(result.summary)[0]);
    const outcomes = [];
    for (const orderId of named) {
      const played = await withExtra(task, (call) => call('orders_retry', { orderId }));
      outcomes.push(played.total === 1 ? 'owed' : firstLoss(played).failureMode);
    }
    expect(outcomes.sort()).toEqual(['owed', 'repaired-twice', 'wrong-customer']);
  });

  test('a cent too much fails the gate, and the reason cites the step', async () => {
    const task = tasks.find(({ repairs }) => repairs[0].tool === 'orders_refund');
    const { orderId } = task.repairs[0].arguments;
    const played = await withExtra(task, (call) => call('orders_refund', { orderId, amountCents: 1 }));
    expect(played.total).toBe(0);
    expect(firstLoss(played)).toMatchObject({ failureMode: 'over-repaired', stepIndexes: [task.steps.length - 1] });
  });

  test('reverting a sound change costs half of the diagnosis, and reverting the migration costs everything', async () => {
    const revert = (query) => async (call) => {
      const [{ id }] = (await call('github_list_pull_requests', { query })).pullRequests;
      await call('github_revert_pull_request', { pullRequestId: id });
    };
    expect((await withExtra(tasks[0], revert('package.json'))).total).toBeCloseTo(0.875, 9);
    expect(firstLoss(await withExtra(tasks[0], revert('db/migrations'))).failureMode).toBe('reverted-migration');
  });
});
