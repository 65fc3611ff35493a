import { lookup } from 'node:dns';
import { STATUS_CODES } from 'node:http';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Agent, request, type Dispatcher } from 'undici';
import { InputError } from '../contracts/index.ts';

const MAX_RESPONSE_BYTES = 16 * 1024 * 1024;
const CONNECT_TIMEOUT_MS = 10_000;
// A model sends nothing until its whole reply is ready. A caller that wants less passes a signal.
const HEADERS_TIMEOUT_MS = 10 * 60_000;
const BODY_TIMEOUT_MS = 60_000;
const BODILESS_STATUSES = new Set([204, 205, 304]);
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** The client for every address that a tenant supplied. */
export interface Outbound {
  /** Takes an address and a body of text or bytes. It reads the whole response, and never follows a redirect. */
  fetch: typeof fetch;
  close(): Promise<void>;
}

export class AddressRefusedError extends InputError {
  // What a private name resolves to is left out, so that a tenant cannot map the operator's network.
  constructor(host: string) {
    super(`${host} is not a public address. The operator can allow its network in GATEWRIGHT_ALLOWED_NETWORKS.`);
  }
}

/** Gives a test of whether an IP address is public or inside one of the `allow` CIDR ranges. */
export function addressRule(allow: string[]): (address: string) => boolean {
  const networks = allow.map((network) => {
    if (ipaddr.isValidCIDR(network)) return ipaddr.parseCIDR(network);
    throw new InputError(`GATEWRIGHT_ALLOWED_NETWORKS: "${network}" is not a CIDR range, such as "10.0.0.0/8".`);
  });
  return (text) => {
    const address = ipaddr.process(text);
    const isPublic = address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
    return isPublic || networks.some((network) => network[0].kind() === address.kind() && address.match(network));
  };
}

// The socket connects to what this gives it, so a name cannot resolve one way for the check and another for the call.
function guardedLookup(permits: (address: string) => boolean): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const permitted = found.filter(({ address }) => permits(address));
      const [first] = permitted;
      if (!first) return callback(new AddressRefusedError(hostname), []);
      return options.all ? callback(null, permitted) : callback(null, first.address, first.family);
    });
}

async function toResponse({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<Response> {
  const bytes = await body.bytes();
  return new Response(BODILESS_STATUSES.has(statusCode) ? null : bytes, {
    status: statusCode,
    statusText: STATUS_CODES[statusCode],
    headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
  });
}

export function createOutbound({ allow }: { allow: string[] }): Outbound {
  const permits = addressRule(allow);
  const dispatcher = new Agent({
    connect: { lookup: guardedLookup(permits), timeout: CONNECT_TIMEOUT_MS },
    headersTimeout: HEADERS_TIMEOUT_MS,
    bodyTimeout: BODY_TIMEOUT_MS,
    maxResponseSize: MAX_RESPONSE_BYTES,
  });

  return {
    // `request` costs less than half of what undici's own `fetch` does for each call.
    async fetch(input, { method = 'GET', headers, body, signal } = {}) {
      if (input instanceof Request || !(body == null || typeof body === 'string' || body instanceof Uint8Array)) {
        throw new TypeError('The outbound client takes an address, and a body of text or bytes.');
      }
      const url = new URL(input);
      // A socket skips the look-up when its host is already an address.
      const host = url.hostname.replace(/^\[|\]$/g, '');
      if (ipaddr.isValid(host) && !permits(host)) throw new AddressRefusedError(host);
      return toResponse(await request(url, { dispatcher, method, headers: new Headers(headers), body, signal }));
    },
    close: () => dispatcher.destroy(),
  };
}
