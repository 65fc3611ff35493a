import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { FastifyInstance } from 'fastify';
import type { Json } from '../contracts/index.ts';
import { bearerToken } from '../platform/http.ts';
import { packageVersion } from '../platform/paths.ts';
import { Refusal } from '../platform/refusal.ts';
import type { WorkerContext } from './context.ts';
import { actForOutsider, episodeOfToken } from './outside-agents.ts';

const jsonSchemaValidator = new AjvJsonSchemaValidator();

const reply = (result: Json, isError: boolean): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(result) }],
  isError,
});

function serverFor(worker: WorkerContext, episode: { id: string; versionId: string }): Server {
  const server = new Server(
    { name: 'gatewright', version: packageVersion },
    { capabilities: { tools: {} }, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await worker.pack(episode.versionId)).manifest.tools as Tool[],
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    try {
      const step = await actForOutsider(worker, {
        type: 'call',
        episodeId: episode.id,
        tool: params.name,
        arguments: (params.arguments ?? {}) as Json,
      });
      return step ? reply(step.result, step.isError) : reply({ error: 'This episode has ended.' }, true);
    } catch (error) {
      if (error instanceof Refusal) return reply({ error: error.message }, true);
      worker.platform.log.error({ err: error }, 'a tool call failed');
      throw new Error('The gateway failed. Try the call again.', { cause: error });
    }
  });
  return server;
}

/** Serves episodes' tools over MCP. It keeps no session, so any worker can answer and an abandoned client costs nothing. */
export function addGateway(app: FastifyInstance, worker: WorkerContext): void {
  app.route({
    method: ['GET', 'DELETE'],
    url: '/mcp',
    handler: (_request, response) => response.code(405).header('allow', 'POST').send(),
  });
  app.post('/mcp', async (request, response) => {
    const episode = await episodeOfToken(worker, bearerToken(request.headers.authorization) ?? '');
    if (!episode)
      throw new Refusal('UNAUTHENTICATED', 'Send the token of a running episode as "Authorization: Bearer TOKEN".');
    const server = serverFor(worker, episode);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.hijack();
    response.raw.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request.raw, response.raw, request.body);
  });
}
