import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

/** A tenant with a webhook to a receiver that gives these statuses in turn, and then 204. */
async function hooked(statuses, fields = () => ({})) {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 204, { location: '/elsewhere' }).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => receiver.close().closeAllConnections());
  const tenant = await newTenant();
  const input = { organizationId: tenant.organizationId, url: `http://127.0.0.1:${receiver.address().port}/hook` };
  const { secret } = await tenant.mutate('webhookCreate', { ...input, ...(await fields(tenant)) }, 'secret');
  const settled = () =>
    until(async () => {
      const { webhooks } = await tenant.organization(
        'webhooks { nodes { enabled deliveries { nodes { runId status attempts { statusCode } } } } }',
      );
      return webhooks.nodes.find(({ deliveries }) => deliveries.nodes.some(({ status }) => status !== 'PENDING'));
    });
  return { tenant, secret, received, settled };
}

test("a run's end is signed, tried again under the same id after a redirect, and logged", async () => {
  const { tenant, secret, received, settled } = await hooked([307]);
  const runId = await tenant.play({ packs: ['night-shift-cover'], seedCount: 3, tags: ['main'] });

  expect((await settled()).deliveries.nodes).toEqual([
    { runId, status: 'DELIVERED', attempts: [{ statusCode: 307 }, { statusCode: 204 }] },
  ]);
  expect(received.map(({ headers }) => headers['webhook-id'])).toEqual(
    Array(2).fill(received[0].headers['webhook-id']),
  );
  expect(new Webhook(secret).verify(received[1].body, received[1].headers)).toMatchObject({
    type: 'run.finished',
    data: {
      id: runId,
      status: 'COMPLETED',
      tags: ['main'],
      families: [{ family: 'scheduling', gatePassRate: { value: 1 } }],
    },
  });
});

test("a project's webhook hears of that project alone, of a cancel too, and 410 switches it off", async () => {
  let projectId;
  const { tenant, received, settled } = await hooked([410], async (own) => ({
    projectId: (projectId = await own.newProject('other')),
  }));
  await tenant.play({ packs: ['night-shift-cover'] });
  const id = await tenant.startRun({ projectId, packs: ['night-shift-cover'], agentLabel: 'nobody' });
  await tenant.mutate('runCancel', { id });

  expect(await settled()).toMatchObject({ enabled: false, deliveries: { nodes: [{ runId: id, status: 'FAILED' }] } });
  expect(received.map(({ body }) => JSON.parse(body).data.status)).toEqual(['CANCELLED']);
});
