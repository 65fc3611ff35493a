// "OpenAI-compatible" servers differ in ways that the SDK refuses or drops. So their replies, streamed or whole, are
// read here.
import type { LanguageModelV3Content, LanguageModelV3Usage } from '@ai-sdk/provider';
import * as z from 'zod';
import { describeIssues, type Json } from '../../contracts/index.ts';
import type { Received } from './exchange.ts';
import { parseJson } from './provider-error.ts';
import type { Completion } from './sdk-call.ts';

const Text = z.string().nullish();
const Count = z.number().nullish();
const Pieces = z.array(
  z.object({
    text: Text,
    thinking: z
      .array(z.object({ text: Text }))
      .nullish()
      .catch(null),
  }),
);

const CallSchema = z.object({
  index: Count,
  id: Text,
  function: z.object({ name: Text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z
    .object({ google: z.object({ thought_signature: Text }) })
    .nullish()
    .catch(null),
});
const DetailSchema = z.looseObject({ type: Text, index: Count, text: Text, summary: z.unknown().optional() });
const MessageSchema = z.object({
  content: z.union([z.string(), Pieces]).nullish(),
  refusal: Text.catch(null),
  reasoning: Text,
  reasoning_content: Text,
  reasoning_details: z.array(DetailSchema).nullish(),
  tool_calls: z.array(CallSchema).nullish(),
});
const UsageSchema = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: z.object({ cached_tokens: Count }).nullish(),
});
const ChunkSchema = z.object({
  choices: z
    .array(z.object({ message: MessageSchema.nullish(), delta: MessageSchema.nullish(), finish_reason: Text }))
    .nullish(),
  usage: UsageSchema.nullish().catch(null),
});

type Message = z.infer<typeof MessageSchema>;
type Detail = z.infer<typeof DetailSchema>;
type Call = Omit<z.infer<typeof CallSchema>, 'function'> & { function: { name: string; arguments: string } };

const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const;

function parseChunk(text: string): z.infer<typeof ChunkSchema> {
  const json = parseJson(text);
  if (json === undefined) throw new Error(`The reply is not JSON: ${text}`);
  const { data, error } = ChunkSchema.safeParse(json);
  if (error) throw new Error(`The reply is not a chat completion: ${describeIssues(error)}`);
  return data;
}

export class ChatCompletion {
  #text = '';
  #reasoning = '';
  readonly #reasoningFields = new Set<string>();
  readonly #details: Detail[] = [];
  readonly #calls: Call[] = [];
  #finishReason: string | null = null;
  #usage: z.infer<typeof UsageSchema> | null = null;

  constructor(received: Received) {
    const isStream = 'events' in received;
    const texts = isStream ? received.events : [received.body];
    for (const text of texts) {
      if (text === '[DONE]') continue;
      const { choices, usage } = parseChunk(text);
      const [choice] = choices ?? [];
      if (!isStream && !choice) throw new Error(`The reply is not a chat completion: ${text}`);
      this.#add((isStream ? choice?.delta : choice?.message) ?? {}, isStream);
      this.#finishReason = choice?.finish_reason || this.#finishReason;
      this.#usage = usage ?? this.#usage;
    }
    if (isStream && !this.#finishReason && !texts.includes('[DONE]')) throw new Error('The reply broke off.');
  }

  #add(message: Message, isPiece: boolean): void {
    const { content, refusal } = message;
    const pieces: z.infer<typeof Pieces> = typeof content === 'string' ? [{ text: content }] : (content ?? []);
    for (const { text, thinking } of pieces) {
      this.#text += text ?? '';
      this.#reasoning += thinking?.map((piece) => piece.text).join('') ?? '';
    }
    this.#text += refusal ?? '';
    this.#reasoning += message.reasoning_content || message.reasoning || '';
    for (const field of REASONING_FIELDS) if (message[field]) this.#reasoningFields.add(field);
    for (const detail of message.reasoning_details ?? []) this.#addDetail(detail, isPiece);
    for (const call of message.tool_calls ?? []) this.#addCall(call, isPiece);
  }

  /** A block of text or summary is streamed in pieces, and its signature, which comes last, covers them all. */
  #addDetail(piece: Detail, isPiece: boolean): void {
    const last = this.#details.at(-1);
    const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
    const goesOn = isPiece && piece.type !== 'reasoning.encrypted' && piece.type === last?.type;
    if (!last || !goesOn || piece.index !== last.index) {
      this.#details.push(piece);
      return;
    }
    const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
    Object.assign(last, given, { [field]: [last[field], piece[field]].join('') });
  }

  /** The latest call with this index, or the latest of all for a piece that has no index. */
  #callContinuedAt(index: Call['index']): Call | undefined {
    if (index == null) return this.#calls.at(-1);
    return this.#calls.findLast((call) => call.index === index);
  }

  #addCall({ function: called, ...piece }: z.infer<typeof CallSchema>, isPiece: boolean): void {
    const name = called?.name ?? '';
    const given = called?.arguments ?? '';
    // Some builds of llama.cpp send the arguments as an object.
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    const open = isPiece ? this.#callContinuedAt(piece.index) : undefined;
    // Gemini gives no index, and some servers give every call the same one. So a second name begins another call,
    // if it comes with no index or with another id.
    const isSecondName = name && open?.function.name;
    const hasOtherId = piece.id && piece.id !== open?.id;
    const isAnother = isSecondName && (piece.index == null || hasOtherId);
    if (!open || isAnother) {
      this.#calls.push({ ...piece, function: { name, arguments: text } });
      return;
    }
    open.id ||= piece.id;
    open.extra_content ??= piece.extra_content;
    open.function.name ||= name;
    open.function.arguments += text;
  }

  get completion(): Completion {
    const calls = this.#calls.map(({ id, function: called, extra_content: extra }): LanguageModelV3Content => {
      const thoughtSignature = extra?.google.thought_signature;
      const providerMetadata = thoughtSignature ? { google: { thoughtSignature } } : undefined;
      return {
        type: 'tool-call',
        toolCallId: id ?? '',
        toolName: called.name,
        input: called.arguments,
        providerMetadata,
      };
    });
    return {
      content: [...this.#reasoningParts(), { type: 'text', text: this.#text }, ...calls],
      // Only the server's own word for it is used.
      finishReason: { unified: 'other', raw: this.#finishReason ?? undefined },
      usage: this.#totalUsage(),
      warnings: [],
    };
  }

  /** The reasoning, with a note of the fields that it came in. */
  #reasoningParts(): LanguageModelV3Content[] {
    if (this.#reasoning === '' && this.#details.length === 0) return [];
    const chat = { fields: [...this.#reasoningFields], details: this.#details as Json[] };
    return [{ type: 'reasoning', text: this.#reasoning, providerMetadata: { chat } }];
  }

  #totalUsage(): LanguageModelV3Usage {
    const input = this.#usage?.prompt_tokens ?? undefined;
    const written = this.#usage?.completion_tokens ?? undefined;
    // Gemini counts its thinking only in the total.
    const rest = (this.#usage?.total_tokens ?? 0) - (input ?? 0);
    const cacheRead = this.#usage?.prompt_tokens_details?.cached_tokens ?? undefined;
    return {
      inputTokens: { total: input, cacheRead, cacheWrite: undefined, noCache: undefined },
      outputTokens: { total: rest > (written ?? 0) ? rest : written, text: undefined, reasoning: undefined },
    };
  }
}
