import * as z from 'zod';
import { asChatTool, TOO_LATE, USER_TOOL, type AssistantMessage, type ChatToolCall } from '../../contracts/index.ts';
import { parseJson, TALKING_RULES } from '../../runtime/index.ts';
import type { ChatRequest } from './chat-endpoint.ts';

const ToolsSchema = z.object({
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: z.unknown() })),
});
const ResultSchema = z.object({
  content: z.tuple([z.object({ text: z.string() })]),
  _meta: z.record(z.string(), z.unknown()).optional(),
});
const ReplySchema = z.object({ reply: z.string(), ended: z.boolean().optional() });
const ArgumentsSchema = z.record(z.string(), z.unknown());

export interface Parties {
  /** Null when the endpoint has no reply to be had. */
  askEndpoint(request: ChatRequest): Promise<AssistantMessage | null>;
  askGateway(method: string, params?: object): Promise<unknown>;
}

/** The pack's own tools. A chat agent talks and stops in its usual way, so it is offered no tool for either. */
async function toolsOf({ askGateway }: Parties): Promise<object[] | undefined> {
  const tools = ToolsSchema.parse(await askGateway('tools/list'))
    .tools.filter(({ name }) => name !== USER_TOOL && name !== 'finish')
    .map(asChatTool);
  return tools.length > 0 ? tools : undefined;
}

function argumentsOf({ function: { arguments: text } }: ChatToolCall): object {
  return ArgumentsSchema.safeParse(parseJson(text || '{}')).data ?? { malformed_arguments: text };
}

/** The tool's result as JSON text, or null when the episode had already ended. */
async function callTool({ askGateway }: Parties, name: string, args: object): Promise<string | null> {
  const { content, _meta } = ResultSchema.parse(await askGateway('tools/call', { name, arguments: args }));
  return _meta?.[TOO_LATE] ? null : content[0].text;
}

/** Carries messages between a chat endpoint and the world's user, until one of them stops or the episode ends. */
export async function holdConversation(parties: Parties, start: { briefing: string; opening: string }): Promise<void> {
  const tools = await toolsOf(parties);
  const system = tools ? `${start.briefing}\n\n${TALKING_RULES}` : start.briefing;
  const request: ChatRequest = { system, tools, messages: [{ role: 'user', content: start.opening }] };

  for (;;) {
    const said = await parties.askEndpoint(request);
    if (!said || (said.tool_calls.length === 0 && said.content.trim() === '')) return;
    request.messages.push(said);
    for (const call of said.tool_calls) {
      const content = await callTool(parties, call.function.name, argumentsOf(call));
      if (content === null) return;
      request.messages.push({ role: 'tool', tool_call_id: call.id, content });
    }
    if (said.tool_calls.length > 0) continue;

    const result = await callTool(parties, USER_TOOL, { text: said.content });
    if (result === null) return;
    const answer = ReplySchema.safeParse(parseJson(result)).data;
    if (answer?.ended) return;
    request.messages.push({ role: 'user', content: answer?.reply ?? result });
  }
}
