import type { FastifyInstance, FastifyRequest } from 'fastify';
import pLimit from 'p-limit';
import type { WebSocket } from 'ws';
import type { ExperiencePack } from '../../contracts/index.ts';
import { bearerToken } from '../../platform/http.ts';
import { organizationOf } from '../../platform/ids.ts';
import { Refusal } from '../../platform/refusal.ts';
import type { WorkerContext } from '../context.ts';
import { ACCESS_ENDED, AccessWatch, holderMayPlay, readPass, type Pass } from './address.ts';
import { Connection, runHasEnded, type Services } from './connection.ts';
import { SCHEMAS } from './protocol.ts';
import { answerRpc, type RpcCall } from './rpc.ts';

const MOST_UNANSWERED = 100;
const KEEP_ALIVE_MS = 30_000;

interface Admitted extends Pass {
  projectId: string;
  manifest: ExperiencePack;
}

async function admit(worker: WorkerContext, { params, headers }: FastifyRequest): Promise<Admitted> {
  const { runId, holderId } = readPass(worker, (params as { run: string }).run, bearerToken(headers.authorization));
  const parts = { select: { versionId: true }, take: 1 } as const;
  const select = { projectId: true, finishedAt: true, stopReason: true, parts } as const;
  const run = await worker.platform
    .tenant(organizationOf(runId))
    .db((tx) => tx.run.findFirst({ where: { id: runId }, select }));
  const [part] = run?.parts ?? [];
  if (!run || !part || run.finishedAt) throw runHasEnded(run?.stopReason);
  const { projectId } = run;
  if (!(await holderMayPlay(worker, holderId, projectId))) throw new Refusal('UNAUTHENTICATED', ACCESS_ENDED);
  return { runId, holderId, projectId, manifest: (await worker.pack(part.versionId)).manifest };
}

type ToolCaller = (call: RpcCall) => Promise<object>;

function serveSocket(services: Services, socket: WebSocket, { runId, manifest }: Admitted): ToolCaller {
  const { worker, presence } = services;
  const connection = new Connection(services, runId, manifest);
  // There are no request ids, so answers must leave in order.
  const inTurn = pLimit(1);

  async function answer(text: string): Promise<void> {
    const frame = await connection.answer(text);
    if (frame) await new Promise((sent) => socket.send(JSON.stringify(frame), sent));
    else socket.close();
  }

  socket.on('message', (data: Buffer) => {
    // A client can ignore a request to close, and go on sending.
    if (socket.readyState !== socket.OPEN) return;
    if (inTurn.pendingCount < MOST_UNANSWERED) worker.spawn(inTurn(answer, data.toString()));
    else socket.close(1008, 'Wait for the answer to each message.');
  });
  socket.on('close', () => void inTurn(() => presence.drop(connection)));
  return (call) => inTurn(() => connection.callTool(call));
}

/** Serves each open-ended run as an OpenEnv environment. Any worker can serve any of them. */
export function addOpenEnv(app: FastifyInstance, services: Services): void {
  const accessWatch = new AccessWatch(services.worker);
  const admitted = new WeakMap<FastifyRequest, Admitted>();
  const admissionOf = (request: FastifyRequest): Admitted => admitted.get(request) as Admitted;

  // OpenEnv's MCPToolClient resets on its socket, and calls tools over HTTP under the same session's id.
  const sessions = new Map<string, ToolCaller>();

  function callInSession(runId: string, call: RpcCall): Promise<object> {
    const callTool = sessions.get(`${runId} ${call.session_id}`);
    if (callTool) return callTool(call);
    throw new Refusal(
      'NOT_FOUND',
      "This worker has no socket with that `session_id`. A session's requests must all reach one worker.",
    );
  }

  async function addRoutes(routes: FastifyInstance): Promise<void> {
    routes.addHook('onRequest', async (request) => void admitted.set(request, await admit(services.worker, request)));
    routes.get('/health', () => ({ status: 'healthy' }));
    routes.get('/schema', () => SCHEMAS);
    routes.get('/metadata', (request) => {
      const { key, title, version } = admissionOf(request).manifest;
      return { name: key, description: title, version };
    });
    // OpenEnv's /reset, /step and /state make a new world for each request, so an episode cannot be played over them.
    routes.get('/openapi.json', () => ({
      openapi: '3.1.0',
      info: { title: 'Gatewright as an OpenEnv environment', version: '1.0.0' },
      paths: { '/health': { get: {} }, '/schema': { get: {} }, '/metadata': { get: {} }, '/mcp': { post: {} } },
    }));
    routes.post('/mcp', (request) => {
      const { runId, manifest } = admissionOf(request);
      return answerRpc(request.body, manifest, (call) => callInSession(runId, call));
    });
    routes.get<{ Querystring: { session_id?: string } }>('/ws', { websocket: true }, (socket, request) => {
      // The system then notices a machine that has gone, and no trainer has to answer pings while it computes.
      request.socket.setKeepAlive(true, KEEP_ALIVE_MS);
      const { runId, holderId, projectId } = admissionOf(request);
      accessWatch.add(socket, holderId, projectId);
      const callTool = serveSocket(services, socket, admissionOf(request));
      if (request.query.session_id === undefined) return;
      const session = `${runId} ${request.query.session_id}`;
      sessions.set(session, callTool);
      socket.on('close', () => {
        // A newer socket may have taken over this session's id.
        if (sessions.get(session) === callTool) sessions.delete(session);
      });
    });
  }
  void app.register(addRoutes, { prefix: '/openenv/:run' });
}
