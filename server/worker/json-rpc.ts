// What the gateway's two dialects of JSON-RPC share: MCP's and OpenEnv's.
import * as z from 'zod';

const ERROR_CODES = { invalidRequest: -32600, unknownMethod: -32601, invalidParams: -32602, internal: -32603 };

export type RpcAnswer = { result: object } | { error: { code: number; message: string } };

export function rpcFailure(kind: keyof typeof ERROR_CODES, message: string): RpcAnswer {
  return { error: { code: ERROR_CODES[kind], message } };
}

/** The parameters of `tools/call`. */
export const ToolCallSchema = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).nullish() });
