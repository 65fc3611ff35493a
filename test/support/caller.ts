import { createClient } from 'graphql-ws';
import WebSocket from 'ws';

/** Talks to a server as the holder of these headers: a key's, a sign-in's or none. */
export function callerWith(url, headers = {}) {
  const http = (path, body = undefined, init = {}) =>
    fetch(`${url}${path}`, {
      ...(body !== undefined && { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) }),
      ...init,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers, ...init.headers },
    });

  /** The whole response, errors included. */
  const send = async (query, variables = {}) => (await http('/graphql', { query, variables })).json();

  async function query(text, variables = {}) {
    const { data, errors } = await send(text, variables);
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }

  /** A mutation's payload, with its user errors. */
  async function attempt(name, input, fields = '') {
    const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
    const text = `mutation ($input: ${type}!) { ${name}(input: $input) { ${fields} userErrors { code message field } } }`;
    return (await query(text, { input }))[name];
  }

  async function mutate(name, input, fields = '') {
    const payload = await attempt(name, input, fields);
    if (payload.userErrors.length > 0) throw new Error(`${name}: ${JSON.stringify(payload.userErrors)}`);
    return payload;
  }

  /** A graphql-ws client that does not reconnect. */
  function socket(options = {}) {
    const { authorization, ...others } = headers;
    class Socket extends WebSocket {
      constructor(address, protocols) {
        super(address, protocols, { headers: others });
      }
    }
    return createClient({
      url: `${url.replace('http', 'ws')}/graphql`,
      webSocketImpl: Socket,
      connectionParams: { authorization },
      retryAttempts: 0,
      ...options,
    });
  }

  /** Yields the one field of each result. */
  async function* subscribe(text, variables = {}) {
    for await (const { data, errors } of socket().iterate({ query: text, variables })) {
      if (errors) throw new Error(JSON.stringify(errors));
      yield Object.values(data)[0];
    }
  }

  return { url, headers, http, send, query, attempt, mutate, socket, subscribe };
}

export const callerWithKey = (url, key) => callerWith(url, { authorization: `Bearer ${key}` });

export function cookiesOf(response) {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(';')[0])
    .join('; ');
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
