import { createInterface } from 'node:readline';
import { Command } from 'commander';
import * as z from 'zod';
import { InputError, messageOf } from '../contracts/index.ts';
import { postToGateway, RPC_INTERNAL_ERROR, type GatewayAccess } from './outside/gateway.ts';

const HELP = `
It reads GATEWRIGHT_MCP_URL and GATEWRIGHT_EPISODE_TOKEN, which \`gatewright run --exec\` sets. Many clients start a
server without their own environment, so tell yours to pass these two on.`;

// JSON-RPC's codes.
const PARSE_ERROR = -32700;

const RequestSchema = z.object({ id: z.union([z.string(), z.number()]), method: z.string() });

const failure = (id: string | number | null, code: number, message: string): object => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
});

/** Gives what to write back. Only a request is answered, and always, since its sender waits. */
async function relay(access: GatewayAccess, line: string): Promise<unknown> {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    return failure(null, PARSE_ERROR, 'Each line must be one JSON-RPC message.');
  }
  const id = RequestSchema.safeParse(message).data?.id;
  try {
    const answer = await postToGateway(access, message);
    return id === undefined ? undefined : { ...answer, id };
  } catch (error) {
    if (id !== undefined) return failure(id, RPC_INTERNAL_ERROR, messageOf(error));
    console.error(`gatewright: ${messageOf(error)}`);
    return undefined;
  }
}

export const mcpCommand = new Command('mcp')
  .description("Serve an episode's tools over stdio, for an MCP client that cannot use HTTP.")
  .addHelpText('after', HELP)
  .action(async () => {
    const { GATEWRIGHT_MCP_URL: mcpUrl, GATEWRIGHT_EPISODE_TOKEN: token } = process.env;
    if (!mcpUrl || !token) throw new InputError(`An episode is needed. ${HELP.trim().replace('\n', ' ')}`);
    for await (const line of createInterface({ input: process.stdin })) {
      if (line.trim() === '') continue;
      const answer = await relay({ mcpUrl, token }, line);
      if (answer) console.log(JSON.stringify(answer));
    }
  });
