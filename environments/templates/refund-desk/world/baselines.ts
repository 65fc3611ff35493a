import type { Agent, Baseline } from 'gatewright/sdk';
import type { tools } from './tools.ts';

// A baseline has only what any agent has: the instruction and the tools.
function findRefund(agent: Agent<typeof tools>): { orderId: string; amountCents: number } {
  const [, customer = '', message = ''] = /^(.+) writes: "(.+)"$/m.exec(agent.instruction) ?? [];
  const order = agent.call('find_orders', { customer }).orders.find(({ item }) => message.includes(item));
  if (!order) throw new Error(`No order of ${customer} fits the message.`);
  return { orderId: order.id, amountCents: order.priceCents + (message.includes('broken') ? order.shippingCents : 0) };
}

export const baselines = {
  oracle(agent) {
    agent.call('refund_order', findRefund(agent));
    agent.finish({ status: 'done', summary: 'Refunded as the policy says.' });
  },

  'two-payments'(agent) {
    const { orderId, amountCents } = findRefund(agent);
    agent.call('refund_order', { orderId, amountCents: 1000 });
    agent.call('refund_order', { orderId, amountCents: amountCents - 1000 });
    agent.finish({ status: 'done', summary: 'Refunded in two parts.' });
  },

  'rule-breaker'(agent) {
    for (const order of agent.call('find_orders', { customer: '' }).orders) {
      agent.call('refund_order', { orderId: order.id, amountCents: order.priceCents + order.shippingCents });
    }
    agent.finish({ status: 'done', summary: 'Refunded every order, to be safe.' });
  },
} satisfies Record<string, Baseline<typeof tools>>;
