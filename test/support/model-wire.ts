import * as z from 'zod';

export interface Call {
  tool: string;
  arguments?: unknown;
  /** Sent in place of `arguments`, as it is, so that a test can send broken JSON. */
  rawArguments?: string;
  id?: string;
}

export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: Call[] }
  | { role: 'tool'; callId: string; text: string };

/** A request in a shape that is the same for both providers. */
export interface Conversation {
  model: string;
  system: string;
  tools: string[];
  messages: Message[];
}

export interface ModelReply {
  text?: string;
  calls?: Call[];
  reasoning?: string;
  /** Null leaves the counts out, as some OpenAI-compatible servers do. The default is 100 in and 10 out. */
  usage?: { input: number; output: number } | null;
}

/** One provider's format. `read` throws on a request that the provider would refuse with a 400. */
export interface Wire {
  provider: 'openai_compatible' | 'anthropic';
  keyOf(headers): string | undefined;
  read(body: unknown, headers): Conversation;
  write(reply: ModelReply & { calls: Call[] }, model: string): string;
  error(status: number, message: string, code?: string): unknown;
}

const DEFAULT_USAGE = { input: 100, output: 10 };
const SIGNATURE = 'signature-of-the-reasoning';

const Name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const ObjectSchema = z.looseObject({ type: z.literal('object') });
const JsonObject = z.record(z.string(), z.unknown());
const argumentText = (call: Call) => call.rawArguments ?? JSON.stringify(call.arguments ?? {});

/** Both providers want each call answered exactly once, straight after the message that made it. */
function checkOrder(messages: Message[]) {
  const used = new Set();
  const waiting = new Set();
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!waiting.delete(message.callId)) throw new Error(`The result ${message.callId} answers no call before it.`);
      continue;
    }
    if (waiting.size > 0) break;
    for (const { id } of message.role === 'assistant' ? message.calls : []) {
      if (used.has(id)) throw new Error(`The call id ${id} is used twice.`);
      used.add(id);
      waiting.add(id);
    }
  }
  if (waiting.size > 0) throw new Error(`These calls have no result: ${[...waiting].join(', ')}.`);
  if (messages[0]?.role !== 'user' || messages.at(-1).role === 'assistant') {
    throw new Error('A conversation must start with the user, and must not end with the assistant.');
  }
  return messages;
}

const ChatRequest = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive().optional(),
  max_completion_tokens: z.int().positive().optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  tool_choice: z.enum(['auto', 'none', 'required']).optional(),
  tools: z
    .array(
      z.strictObject({
        type: z.literal('function'),
        function: z.strictObject({ name: Name, description: z.string().optional(), parameters: ObjectSchema }),
      }),
    )
    .min(1)
    .max(128)
    .optional(),
  messages: z.array(
    z.discriminatedUnion('role', [
      z.strictObject({ role: z.enum(['system', 'user']), content: z.string() }),
      z.strictObject({ role: z.literal('tool'), tool_call_id: z.string().min(1), content: z.string() }),
      z
        .strictObject({
          role: z.literal('assistant'),
          content: z.string().nullish(),
          // Not OpenAI's own: servers that send reasoning under this name take it back.
          reasoning_content: z.string().optional(),
          tool_calls: z
            .array(
              z.strictObject({
                id: z.string().min(1),
                type: z.literal('function'),
                function: z.strictObject({ name: Name, arguments: z.string() }),
              }),
            )
            .min(1)
            .optional(),
        })
        .refine(({ content, tool_calls }) => content || tool_calls, 'needs content or tool_calls'),
    ]),
  ),
});

function readChatMessage(message): Message {
  if (message.role === 'user') return { role: 'user', text: message.content };
  if (message.role === 'tool') return { role: 'tool', callId: message.tool_call_id, text: message.content };
  const calls = (message.tool_calls ?? []).map(({ id, function: called }) => ({
    id,
    tool: called.name,
    arguments: JsonObject.parse(JSON.parse(called.arguments)),
  }));
  return { role: 'assistant', text: message.content ?? '', calls };
}

const chatCompletions: Wire = {
  provider: 'openai_compatible',
  keyOf: (headers) => headers.authorization?.match(/^Bearer (.+)$/)?.[1],
  read(body) {
    const { model, tools = [], messages } = ChatRequest.parse(body);
    return {
      model,
      system: messages.find(({ role }) => role === 'system')?.content ?? '',
      tools: tools.map((tool) => tool.function.name),
      messages: checkOrder(messages.filter(({ role }) => role !== 'system').map(readChatMessage)),
    };
  },
  write({ text, calls, reasoning, usage = DEFAULT_USAGE }, model) {
    const toolCalls = calls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.tool, arguments: argumentText(call) },
    }));
    const message = { role: 'assistant', content: text ?? null, reasoning_content: reasoning };
    return JSON.stringify({
      id: 'chatcmpl-1',
      object: 'chat.completion',
      created: 1_700_000_000,
      model,
      choices: [
        calls.length > 0
          ? { index: 0, message: { ...message, tool_calls: toolCalls }, finish_reason: 'tool_calls' }
          : { index: 0, message, finish_reason: 'stop' },
      ],
      usage: usage
        ? { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output }
        : undefined,
    });
  },
  error: (status, message, code) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', param: null, code: code ?? null },
  }),
};

const ToolUseId = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const TextBlock = z.strictObject({ type: z.literal('text'), text: z.string().regex(/\S/, 'must not be blank') });
const blocks = (...kinds) => z.array(z.discriminatedUnion('type', [TextBlock, ...kinds])).min(1);

const MessagesRequest = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  temperature: z.number().min(0).max(1).optional(),
  top_p: z.number().min(0).max(1).optional(),
  system: z.array(TextBlock).optional(),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'any', 'none']) }).optional(),
  tools: z.array(z.strictObject({ name: Name, description: z.string(), input_schema: ObjectSchema })).optional(),
  messages: z.array(
    z.discriminatedUnion('role', [
      z.strictObject({
        role: z.literal('user'),
        content: blocks(
          z.strictObject({
            type: z.literal('tool_result'),
            tool_use_id: ToolUseId,
            content: z.string().min(1),
            is_error: z.boolean().optional(),
          }),
        ),
      }),
      z.strictObject({
        role: z.literal('assistant'),
        content: blocks(
          z.strictObject({ type: z.literal('tool_use'), id: ToolUseId, name: Name, input: JsonObject }),
          z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.literal(SIGNATURE) }),
        ),
      }),
    ]),
  ),
});

function readBlocks({ role, content }): Message[] {
  if (role === 'user') {
    return content.map(({ type, text, tool_use_id: callId, content: result }) =>
      type === 'text' ? { role, text } : { role: 'tool', callId, text: result },
    );
  }
  const uses = content.filter(({ type }) => type === 'tool_use');
  const calls = uses.map(({ id, name, input }) => ({ id, tool: name, arguments: input }));
  return [{ role, text: content.map(({ text = '' }) => text).join(''), calls }];
}

/** Anthropic's `input` is a JSON value, so text that is not JSON can only arrive as a string. */
function inputText(call: Call) {
  const text = argumentText(call);
  try {
    JSON.parse(text);
    return text;
  } catch {
    return JSON.stringify(text);
  }
}

const ERROR_TYPES = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
};

const anthropicMessages: Wire = {
  provider: 'anthropic',
  keyOf: (headers) => headers['x-api-key'],
  read(body, headers) {
    if (headers['anthropic-version'] !== '2023-06-01') throw new Error('anthropic-version: header is required');
    const { model, system = [], tools = [], messages } = MessagesRequest.parse(body);
    return {
      model,
      system: system.map(({ text }) => text).join('\n'),
      tools: tools.map(({ name }) => name),
      messages: checkOrder(messages.flatMap(readBlocks)),
    };
  },
  write({ text, calls, reasoning, usage }, model) {
    const { input, output } = usage ?? DEFAULT_USAGE;
    const open = (fields) => JSON.stringify(fields).slice(0, -1);
    const content = [
      ...(reasoning ? [JSON.stringify({ type: 'thinking', thinking: reasoning, signature: SIGNATURE })] : []),
      ...(text === undefined ? [] : [JSON.stringify({ type: 'text', text })]),
      ...calls.map((call) => `${open({ type: 'tool_use', id: call.id, name: call.tool })},"input":${inputText(call)}}`),
    ];
    const fields = {
      id: 'msg_1',
      type: 'message',
      role: 'assistant',
      model,
      stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: { input_tokens: input, output_tokens: output },
    };
    return `${open(fields)},"content":[${content.join(',')}]}`;
  },
  error: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'invalid_request_error', message },
  }),
};

export const WIRES: Record<string, Wire> = {
  '/v1/chat/completions': chatCompletions,
  '/v1/messages': anthropicMessages,
};
