import type { Claim } from '../../client/index.ts';
import { splitInstruction } from '../../contracts/index.ts';
import type { Connection } from '../connection.ts';
import { CallLog } from '../outside/call-log.ts';
import { holdConversation, type Parties } from '../outside/chat-conversation.ts';
import { askEndpoint, type ChatAgent } from '../outside/chat-endpoint.ts';
import { ANSWER_TOOL, questionOf } from '../outside/chat-packs.ts';
import { resultFromGateway } from '../outside/gateway.ts';
import { providerKeys } from '../outside/provider.ts';
import { hiding } from '../outside/secrets.ts';
import type { Player, RunEnd } from './run-outside.ts';

/** Puts a case to the endpoint, and hands in its text as the answer. */
async function answerCase(parties: Parties, instruction: string): Promise<void> {
  const said = await parties.askEndpoint({ messages: [{ role: 'user', content: questionOf(instruction) }] });
  const answer = said?.content.trim();
  if (!answer) return;
  const report = { status: 'done', summary: "The endpoint's text was given as the answer." };
  await parties.askGateway('tools/call', { name: ANSWER_TOOL, arguments: { answer } });
  await parties.askGateway('tools/call', { name: 'finish', arguments: report });
}

/** Plays an agent that is only a chat endpoint. */
export function chatPlayer({ client, transport }: Connection, agent: ChatAgent): Player {
  async function play(claim: Claim, runEnd: RunEnd): Promise<void> {
    const calls = new CallLog({ client, claim, prices: agent.prices, hide: hiding(providerKeys()) });
    let requests = 0;
    const parties: Parties = {
      askEndpoint: (request) => askEndpoint(agent, request, calls, runEnd),
      askGateway(method, params) {
        // The gateway knows a request by its id, so one whose answer was lost is safe to send again.
        const message = { jsonrpc: '2.0', id: ++requests, method, params };
        return transport.persist(() => resultFromGateway(claim, message));
      },
    };
    const start = splitInstruction(claim.instruction);
    try {
      await (start ? holdConversation(parties, start) : answerCase(parties, claim.instruction));
    } catch (error) {
      // The end of a run takes its episodes' tokens with it.
      if (!runEnd.aborted) throw error;
    } finally {
      await calls.close();
    }
    if (!runEnd.aborted) await calls.endEpisode();
  }

  return { play, close: () => {} };
}
