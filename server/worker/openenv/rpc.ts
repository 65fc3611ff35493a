// OpenEnv's JSON-RPC, which has MCP's tools and no `initialize`. It comes over HTTP, or inside a message on the socket.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { describeIssues, type ExperiencePack } from '../../contracts/index.ts';
import { Refusal } from '../../platform/refusal.ts';
import { rpcFailure, ToolCallSchema, type RpcAnswer } from '../json-rpc.ts';

const RpcSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string(),
  params: z.unknown().optional(),
});
const CallSchema = ToolCallSchema.extend({ session_id: z.string().optional() });
export type RpcCall = z.infer<typeof CallSchema>;

export async function answerRpc(
  body: unknown,
  { tools }: ExperiencePack,
  callTool: (call: RpcCall) => Promise<object>,
): Promise<object> {
  const rpc = RpcSchema.safeParse(body).data;

  async function answer(): Promise<RpcAnswer> {
    switch (rpc?.method) {
      case undefined:
        return rpcFailure('invalidRequest', 'This is not a JSON-RPC request.');
      // Nothing is kept until a socket is opened with this id, and the session ends with that socket.
      case 'openenv/session/create':
        return { result: { session_id: randomUUID() } };
      case 'openenv/session/close':
        return { result: { closed: true } };
      case 'tools/list':
        return { result: { tools } };
      case 'tools/call': {
        const call = CallSchema.safeParse(rpc.params);
        return call.success
          ? { result: await callTool(call.data) }
          : rpcFailure('invalidParams', describeIssues(call.error));
      }
      default:
        return rpcFailure('unknownMethod', 'Method not found');
    }
  }
  const answered = await answer().catch((error: unknown) => {
    if (error instanceof Refusal) return rpcFailure('invalidParams', error.message);
    throw error;
  });
  return { jsonrpc: '2.0', id: rpc?.id ?? null, ...answered };
}
