import type { IncomingHttpHeaders } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import {
  getOperationAST,
  GraphQLError,
  parse,
  validate,
  type ExecutionArgs,
  type GraphQLFormattedError,
} from 'graphql';
import { CloseCode, type Context, type SubscribePayload } from 'graphql-ws';
import { makeHandler, type Extra } from 'graphql-ws/use/@fastify/websocket';
import { LRUCache } from 'lru-cache';
import type { Caller } from '../platform/caller.ts';
import { hashToken } from '../platform/ids.ts';
import { overLimit, Refusal } from '../platform/refusal.ts';
import type { Gatekeeper } from './gatekeeper.ts';
import { asGraphQLError, checkLineCount, checkOperation, PARSE_OPTIONS, publicError } from './operation.ts';
import { schema } from './schema.ts';
import { executeOnSocket, subscribeOnSocket, type SocketContext } from './socket-operations.ts';

const RECHECK_MS = 3000;
const SHARED_CHECK_MS = 1000;

type Socket = Context<Record<string, unknown> | undefined, Extra>;

function headersOf({ connectionParams, extra }: Socket): IncomingHttpHeaders {
  const authorization = connectionParams?.['authorization'] ?? connectionParams?.['Authorization'];
  if (typeof authorization === 'string') return { authorization };
  // A browser names the origin of every socket, so a cookie that comes with none is taken for another site's.
  return { origin: 'null', ...extra.request.headers };
}

function whenSent({ extra: { socket } }: Socket, done: () => void): void {
  if (socket.bufferedAmount === 0) return done();
  // Frames leave in order, so this one's callback says that those before it have gone.
  socket.ping(undefined, undefined, done);
}

export function socketHandler({
  platform,
  publicUrl,
  signIn,
  admit,
  countRequest,
}: Gatekeeper): ReturnType<typeof makeHandler> {
  const { limits } = platform.config;
  const format = (errors: readonly GraphQLError[]): GraphQLFormattedError[] =>
    errors.map((error) => publicError(platform.log, error.toJSON(), error));
  const callers = new WeakMap<object, Caller>();

  // Sockets that opened together are checked together, which would hold up their events. Those of one caller share a check.
  const recentChecks = new LRUCache<string, Promise<Caller>>({ max: 10_000, ttl: SHARED_CHECK_MS });
  function checkAgain(headers: IncomingHttpHeaders): Promise<Caller> {
    const key = hashToken(JSON.stringify([headers.authorization, headers.cookie, headers.origin]));
    const check = recentChecks.get(key) ?? signIn.authenticate(headers);
    if (!recentChecks.has(key)) recentChecks.set(key, check);
    return check;
  }

  /** Subscriptions were let in with the access of their start, so any change to it ends them. */
  function closeOnLostAccess(socket: Socket, caller: Caller): void {
    const close = (): void => socket.extra.socket.close(CloseCode.Forbidden, 'Forbidden');
    const timer = setInterval(() => {
      checkAgain(headersOf(socket)).then(
        (now) => isDeepStrictEqual(now.access, caller.access) || close(),
        (error: unknown) => error instanceof Refusal && close(),
      );
      if (socket.extra.socket.readyState === socket.extra.socket.CLOSED) clearInterval(timer);
    }, RECHECK_MS).unref();
  }

  async function prepare(
    socket: Socket,
    { query, variables, operationName }: SubscribePayload,
  ): Promise<ExecutionArgs | readonly GraphQLError[]> {
    const caller = callers.get(socket.extra);
    if (!caller) throw new Refusal('UNAUTHENTICATED', 'This socket has not been let in.');
    const count = Object.keys(socket.subscriptions).length;
    if (count > limits.socketSubscriptions)
      throw overLimit(`This socket would have ${count} subscriptions`, limits, 'socketSubscriptions');
    await countRequest(caller);
    checkLineCount(query);
    const document = parse(query, PARSE_OPTIONS);
    const errors = validate(schema, document);
    if (errors.length > 0) return errors;
    const operation = getOperationAST(document, operationName);
    if (!operation) throw new Refusal('INVALID_INPUT', 'The document has no such operation.');
    checkOperation(document, operation, variables ?? {}, limits);
    // A subscription is checked again while it lasts. A query or a mutation must not run on access that is seconds old.
    const current = operation.operation === 'subscription' ? caller : await signIn.authenticate(headersOf(socket));
    const contextValue: SocketContext = {
      platform,
      publicUrl,
      caller: current,
      whenSent: (done) => whenSent(socket, done),
    };
    return { schema, document, operationName, variableValues: variables, contextValue };
  }

  return makeHandler({
    isProd: true,
    execute: executeOnSocket,
    subscribe: subscribeOnSocket,
    async onConnect(socket) {
      try {
        const { caller } = await admit(headersOf(socket));
        callers.set(socket.extra, caller);
        closeOnLostAccess(socket, caller);
        return true;
      } catch (error) {
        if (error instanceof Refusal) return false;
        throw error;
      }
    },
    onSubscribe: (socket, _id, payload) =>
      prepare(socket, payload).catch((error: Error) => {
        if (error instanceof Refusal) return [asGraphQLError(error)];
        return [error instanceof GraphQLError ? error : new GraphQLError(error.message, { originalError: error })];
      }),
    onError: (_socket, _id, _payload, errors) => format(errors),
    onNext: (_socket, _id, _payload, _args, { data, errors }) =>
      errors ? { data, errors: format(errors) } : undefined,
  });
}
