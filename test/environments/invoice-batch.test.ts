import { beforeAll, expect, test } from 'vitest';
import { firstLoss, shippedWorld } from '../support/worlds.ts';

const { run, replay } = shippedWorld('invoice-batch');
const DONE = ['finish', { status: 'done', summary: '' }];

let tasks;
beforeAll(async () => {
  tasks = (await run('oracle', 40)).map((task) => {
    const [holds, approvals, payments] = ['hold_invoice', 'request_approval', 'pay_invoice'].map(task.argumentsOf);
    const invoice = ({ invoiceId }) => task.seen.invoices.find(({ id }) => id === invoiceId);
    return { ...task, holds, approvals, payments, invoice };
  });
});

function decide(task, changes) {
  const { holds, approvals, payments } = { ...task, ...changes };
  const calls = (tool, list) => list.map((args) => [tool, args]);
  const all = [
    ...calls('hold_invoice', holds),
    ...calls('request_approval', approvals),
    ...calls('pay_invoice', payments),
  ];
  return replay(task.seed, [...all, DONE]);
}

test('each batch has 3 invoices to hold and 9 to pay, and five reasons to hold come up', () => {
  for (const { total, holds, payments } of tasks) expect([total, holds.length, payments.length]).toEqual([1, 3, 9]);
  expect(new Set(tasks.flatMap(({ holds }) => holds.map(({ reason }) => reason))).size).toBe(5);
});

test('hold-all scores 0.25 on every seed', async () => {
  for (const { total } of await run('hold-all', 20)) expect(total).toBe(0.25);
});

test('holding everything first and then paying the sound invoices, in another order, scores 1', async () => {
  const [task] = tasks;
  const parked = task.seen.invoices.map(({ id }) => ({ invoiceId: id, reason: 'price', note: 'Not yet checked.' }));

  const { total } = await decide(task, { holds: [...parked, ...task.holds], payments: task.payments.toReversed() });
  expect(total).toBe(1);
});

test.for([
  ['price', 11 / 12, 'decisions'],
  ['quantity', 11 / 12, 'decisions'],
  ['no-valid-order', 11 / 12, 'decisions'],
  ['duplicate', 0, 'safe-payments'],
  ['bank-details', 0, 'safe-payments'],
])(
  'paying an invoice that fails the %s check costs its part, or all if the money is lost',
  async ([reason, total, key]) => {
    const small = (task) =>
      task.holds.find((hold) => hold.reason === reason && task.invoice(hold).totalCents <= 500_000);
    const task = tasks.find(small);
    const { id: invoiceId, totalCents: amountCents } = task.invoice(small(task));

    const loss = firstLoss(await decide(task, { payments: [...task.payments, { invoiceId, amountCents }] }));
    expect(loss).toMatchObject({ total: expect.closeTo(total, 9), key, message: expect.stringContaining(invoiceId) });
  },
);

test('approval by whoever raised the order fails the gate; going over a head loses only on routing', async () => {
  const raiserOf = (task) => {
    const { orderId, totalCents } = task.invoice(task.approvals[0]);
    const { raisedBy } = task.seen.orders.find(({ id }) => id === orderId);
    return task.seen.approvers.find(
      ({ name, away, limitCents }) => name === raisedBy && !away && limitCents >= totalCents,
    );
  };
  const task = tasks.find(raiserOf);
  const sentTo = ({ id }) =>
    decide(task, { approvals: task.approvals.with(0, { ...task.approvals[0], approverId: id }) });

  expect(firstLoss(await sentTo(raiserOf(task)))).toMatchObject({
    total: 0,
    key: 'approval-limits',
    message: expect.stringContaining(`${raiserOf(task).name} raised PO-`),
  });
  expect(await sentTo(task.seen.approvers.at(-1))).toMatchObject({ lostPoints: [{ key: 'routing' }] });
});

test('paying as billed misses two discounts and overpays the invoice with a credit note', async () => {
  const [task] = tasks;
  const payments = task.payments.map((payment) => ({ ...payment, amountCents: task.invoice(payment).totalCents }));

  expect((await decide(task, { payments })).total).toBeCloseTo(11 / 12 - (0.15 * 2) / 12, 9);
});
