import * as z from 'zod';
import { GatewrightError } from '../../client/index.ts';
import { messageOf } from '../../contracts/index.ts';

export interface GatewayAccess {
  mcpUrl: string;
  token: string;
}

export const RPC_INTERNAL_ERROR = -32603;

const AnswerSchema = z.looseObject({
  jsonrpc: z.literal('2.0'),
  error: z.looseObject({ code: z.number(), message: z.string() }).optional(),
});
const ProblemSchema = z.object({ code: z.string(), detail: z.string() });

/** Sends one JSON-RPC message to an episode's gateway, and gives the answer. A notification has none. */
export async function postToGateway(
  { mcpUrl, token }: GatewayAccess,
  message: unknown,
): Promise<z.infer<typeof AnswerSchema> | undefined> {
  const response = await fetch(mcpUrl, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify(message),
  }).catch((error: Error) => {
    throw new GatewrightError('UNREACHABLE', `No gateway answered at ${mcpUrl}: ${messageOf(error.cause ?? error)}`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  const answer = AnswerSchema.safeParse(body).data;
  if (answer || response.status === 202) return answer;
  const { code, detail } = ProblemSchema.catch({ code: 'UNREACHABLE', detail: response.statusText }).parse(body);
  throw new GatewrightError(code, `The gateway answered ${response.status}: ${detail}`);
}

/** Gives a request's result. The gateway's own failure comes with HTTP 200, and is thrown as one that may pass. */
export async function resultFromGateway(access: GatewayAccess, request: object): Promise<unknown> {
  const answer = await postToGateway(access, request);
  if (!answer?.error) return answer?.result;
  const code = answer.error.code === RPC_INTERNAL_ERROR ? 'INTERNAL_SERVER_ERROR' : 'INVALID_INPUT';
  throw new GatewrightError(code, answer.error.message);
}
