import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { addressRule, AddressRefusedError, createOutbound } from '../../server/platform/outbound.ts';

async function serve(handler) {
  const server = createServer(handler).listen({ port: 0, host: '127.0.0.1', backlog: 2048 });
  const seen = { port: 0, connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  seen.port = server.address().port;
  return seen;
}

function client(allow = ['127.0.0.1/32']) {
  const outbound = createOutbound({ allow });
  onTestFinished(() => outbound.close());
  return outbound.fetch;
}

test.each(['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
  'loopback written as %s is refused before any connection, and the error names the setting',
  async (host) => {
    const server = await serve((_, response) => response.end());
    const error = await client([])(`http://${host}:${server.port}/`).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(AddressRefusedError);
    expect(error.message).toContain('GATEWRIGHT_ALLOWED_NETWORKS');
    expect(server.connections).toBe(0);
  },
);

test('the rule permits public addresses and allowed networks only', () => {
  const permits = addressRule(['10.1.0.0/16', 'fd00:1::/32']);
  const refused = ['10.2.0.1', '172.16.0.1', '192.168.1.1', '169.254.0.1', '100.64.0.1', '0.0.0.0', '224.0.0.1'];
  refused.push('::', '::1', '::a02:1', '::ffff:10.2.0.1', 'fe80::1', 'fd00:2::1', '64:ff9b::a02:1', '2002:a02:1::');
  expect(refused.filter(permits)).toEqual([]);
  const permitted = ['11.0.0.1', '2a00::1', '10.1.2.3', '::ffff:10.1.2.3', 'fd00:1::5'];
  expect(permitted.filter(permits)).toEqual(permitted);
  expect(() => addressRule(['intranet'])).toThrow('"intranet" is not a CIDR range');
});

test.each(['127.0.0.1', 'localhost'])('an allowed network is reached through %s', async (host) => {
  const { port } = await serve(async (request, response) => {
    response.writeHead(201, { 'x-echo': request.headers['x-sent'] }).end(`${request.method} ${await text(request)}`);
  });
  const response = await client()(`http://${host}:${port}/`, { method: 'POST', headers: { 'x-sent': 'a' }, body: 'é' });
  expect([response.status, response.headers.get('x-echo'), await response.text()]).toEqual([201, 'a', 'POST é']);
});

test('a redirect is handed back and not followed', async () => {
  const target = await serve((_, response) => response.end());
  const { port } = await serve((_, response) =>
    response.writeHead(307, { location: `http://127.0.0.1:${target.port}/` }).end(),
  );
  expect((await client()(`http://127.0.0.1:${port}/`)).status).toBe(307);
  expect(target.connections).toBe(0);
});

test('an empty answer is read, an oversized one is refused, and a signal ends a silent one', async () => {
  const { port } = await serve(({ url }, response) => {
    if (url === '/empty') response.writeHead(204).end();
    if (url === '/huge') response.end(Buffer.alloc(17 * 1024 * 1024));
  });
  const fetch = client();
  expect((await fetch(`http://127.0.0.1:${port}/empty`)).status).toBe(204);
  await expect(fetch(`http://127.0.0.1:${port}/huge`)).rejects.toThrow(/exceeded max size/);
  await expect(fetch(`http://127.0.0.1:${port}/`, { signal: AbortSignal.timeout(20) })).rejects.toThrow(/timeout/);
});

test('1,000 calls to one server are in flight at once', async () => {
  const waiting = [];
  const { port } = await serve((_, response) => {
    if (waiting.push(response) === 1000) for (const each of waiting) each.end();
  });
  const fetch = client();
  const responses = await Promise.all(Array.from({ length: 1000 }, () => fetch(`http://127.0.0.1:${port}/`)));
  expect(responses.filter(({ ok }) => ok)).toHaveLength(1000);
});
