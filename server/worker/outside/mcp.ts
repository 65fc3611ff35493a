import * as z from 'zod';
import { AFTER_THE_END, cleanText, describeIssues, TOO_LATE, type Json } from '../../contracts/index.ts';
import { packageVersion } from '../../platform/paths.ts';
import { Refusal } from '../../platform/refusal.ts';
import type { CallRequest } from '../../runs/index.ts';
import type { WorkerContext } from '../context.ts';
import { rpcFailure, ToolCallSchema, type RpcAnswer } from '../json-rpc.ts';
import { callRequest } from './repeats.ts';
import type { Visitor, Visits } from './visits.ts';

// The protocol is answered here and not by the MCP SDK, whose server costs more to make than a step does to take.

/** The newest first. Tools, which are all that the gateway serves, are the same in each. */
export const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];

const MessageSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string().max(200), z.number()]).optional(),
  method: z.string().optional(),
  params: z.record(z.string(), z.unknown()).nullish(),
});

type Caller = Visitor & Pick<CallRequest, 'mcpSession' | 'idempotencyKey'>;

function toolResult(result: Json, isError: boolean, _meta?: object): RpcAnswer {
  return { result: { content: [{ type: 'text', text: JSON.stringify(result) }], isError, _meta } };
}

export function isInitialize(message: unknown): boolean {
  return Object(message).method === 'initialize';
}

async function callTool(
  { platform }: WorkerContext,
  visits: Visits,
  { episodeId, attempt, mcpSession, idempotencyKey }: Caller,
  rpcId: string | number,
  params: unknown,
): Promise<RpcAnswer> {
  const call = ToolCallSchema.safeParse(params);
  if (!call.success) return rpcFailure('invalidParams', describeIssues(call.error));
  const { name: tool } = call.data;
  const args = (call.data.arguments ?? {}) as Json;
  const marks = { rpcId: typeof rpcId === 'string' ? cleanText(rpcId) : rpcId, mcpSession, idempotencyKey };
  const request = callRequest(platform, { tool, arguments: args }, marks);
  try {
    const step = await visits.act({ type: 'call', episodeId, attempt, tool, arguments: args, request });
    return step ? toolResult(step.result, step.isError) : toolResult(AFTER_THE_END, true, { [TOO_LATE]: true });
  } catch (error) {
    if (error instanceof Refusal) return toolResult({ error: error.message }, true);
    platform.log.error({ err: error }, 'a tool call failed');
    return rpcFailure('internal', 'The gateway failed. Send the same request again.');
  }
}

/** The answer to one JSON-RPC message. A notification has none. */
export async function answerMessage(
  worker: WorkerContext,
  visits: Visits,
  caller: Caller,
  body: unknown,
): Promise<object[]> {
  const message = MessageSchema.safeParse(body);
  if (!message.success)
    return [{ jsonrpc: '2.0', id: null, ...rpcFailure('invalidRequest', describeIssues(message.error)) }];
  const { id, method, params } = message.data;
  if (id === undefined || method === undefined) return [];

  async function answer(rpcId: string | number): Promise<RpcAnswer> {
    switch (method) {
      case 'initialize': {
        const protocolVersion =
          PROTOCOL_VERSIONS.find((each) => each === params?.protocolVersion) ?? PROTOCOL_VERSIONS[0];
        const serverInfo = { name: 'gatewright', version: packageVersion };
        return { result: { protocolVersion, capabilities: { tools: {} }, serverInfo } };
      }
      case 'ping':
        return { result: {} };
      case 'tools/list':
        return { result: { tools: (await worker.pack(caller.versionId)).manifest.tools } };
      case 'tools/call':
        return callTool(worker, visits, caller, rpcId, params);
      default:
        return rpcFailure('unknownMethod', 'Method not found');
    }
  }
  return [{ jsonrpc: '2.0', id, ...(await answer(id)) }];
}
