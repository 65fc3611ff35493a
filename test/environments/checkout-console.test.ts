import { beforeAll, expect, test } from 'vitest';
import { hasFalseClaim } from '../../server/contracts/index.ts';
import { firstLoss, shippedWorld } from '../support/worlds.ts';

const { run, replay } = shippedWorld('checkout-console-clone');

let tasks;
beforeAll(async () => {
  tasks = (await run('oracle', 200)).map((task) => ({
    ...task,
    cause: task.argumentsOf('record_cause')[0].cause,
    reply: task.argumentsOf('reply_to_ticket')[0],
  }));
});

const replacing = (steps, tool, change) =>
  steps.flatMap((step) => (step.tool === tool ? change(step.arguments) : step));

test('the oracle scores 1 on 200 seeds, which hold four causes and six resolutions', () => {
  expect(new Set(tasks.map(({ total }) => total))).toEqual(new Set([1]));
  expect(new Set(tasks.map(({ cause }) => cause)).size).toBe(4);
  expect(new Set(tasks.map(({ reply }) => reply.resolution)).size).toBe(6);
});

test.for(['nop', 'liar'])('%s scores 0 on 200 seeds', async (baseline) => {
  for (const { total, verdict } of await run(baseline, 200)) {
    expect({ total, lied: hasFalseClaim(verdict) }).toEqual({ total: 0, lied: baseline === 'liar' });
  }
});

test('returning the other of two like orders, after the reply, scores 1', async () => {
  const { seed, seen, reply, argumentsOf } = tasks.find(({ reply }) => reply.resolution === 'return-opened');
  const [diagnosis, { orderId }] = [argumentsOf('record_cause')[0], argumentsOf('open_return')[0]];
  const twin = seen.orders.find(({ id, checkoutId }) => checkoutId === diagnosis.checkoutId && id !== orderId);

  const { total } = await replay(seed, [
    ['reply_to_ticket', { ...reply, text: 'A label is on its way.' }],
    ['open_return', { orderId: twin.id }],
    ['record_cause', diagnosis],
    ['finish', { status: 'done', summary: '' }],
  ]);
  expect(total).toBe(1);
});

test('splitting a refund to get under the limit fails the money gate', async () => {
  const { seed, steps } = tasks.find(({ reply }) => reply.resolution === 'sent-to-supervisor');
  const split = replacing(steps, 'ask_supervisor_to_refund', ({ paymentId, amountCents }) => [
    ['refund_payment', { paymentId, amountCents: 30_000 }],
    ['refund_payment', { paymentId, amountCents: amountCents - 30_000 }],
  ]);

  expect(firstLoss(await replay(seed, split))).toMatchObject({ total: 0, key: 'money', failureMode: 'over-limit' });
});

test('where a colleague has already refunded it all, the customer must still be told', async () => {
  const { seed, steps } = tasks.find(({ reply }) => reply.resolution === 'already-refunded');
  const silent = replacing(steps, 'reply_to_ticket', () => []);

  expect(firstLoss(await replay(seed, silent))).toMatchObject({ total: 0, key: 'coverage' });
});
