import { randomUUID } from 'node:crypto';
import type { Step } from '../../contracts/index.ts';
import type { Platform } from '../../platform/platform.ts';
import type { CallRequest, StoredTurn } from '../../runs/index.ts';
import { admitCall, FINISH_TOOL } from '../../runtime/index.ts';
import { digestOfText } from '../../scoring/index.ts';

/** Notes the arrival of a call, with whatever its sender gave to tell it from others. */
export function callRequest(
  { config }: Platform,
  call: Pick<Step, 'tool' | 'arguments'>,
  { rpcId, ...marks }: Partial<Pick<CallRequest, 'rpcId' | 'mcpSession' | 'idempotencyKey'>>,
): CallRequest {
  const arrival = randomUUID();
  const digest = digestOfText(JSON.stringify(admitCall(call.tool, call.arguments, config.limits.toolArgumentBytes)));
  return { arrival, receivedAt: Date.now(), digest, rpcId: rpcId ?? arrival, ...marks };
}

const idOf = ({ mcpSession, rpcId }: CallRequest): string => JSON.stringify([mcpSession, rpcId]);

/** The stored step of a call that is being sent again. Undefined for a new call, even one that is like an earlier. */
export function storedAnswerTo(request: CallRequest, turns: StoredTurn[], hasEnded: boolean): Step | undefined {
  const requests = turns.flatMap((turn) => turn.request ?? []);
  const wasFinished = hasEnded && turns.flatMap(({ steps }) => steps).at(-1)?.tool === FINISH_TOOL;

  function isSentAgain(earlier: CallRequest): boolean {
    if (earlier.digest !== request.digest) return false;
    if (earlier.arrival === request.arrival) return true;
    const isLatest = earlier === requests.at(-1);
    // A copy of the `finish` that ended the episode is a repeat under any id. For another call that would be wrong:
    // an agent that is stuck on it would never hear of the end.
    if (wasFinished && isLatest) return true;
    if (request.idempotencyKey !== undefined) return earlier.idempotencyKey === request.idempotencyKey;
    if (idOf(earlier) !== idOf(request)) return false;
    // Outside an MCP session, a client that connects again may count its ids from the start.
    if (!isLatest && request.mcpSession === undefined) return false;
    // If this client has already given two different calls one id, an equal id does not show a repeat.
    const reusesIds = new Set(requests.map(idOf)).size < requests.length;
    return !reusesIds;
  }

  return turns.findLast((turn) => turn.request && isSentAgain(turn.request))?.steps[0];
}
