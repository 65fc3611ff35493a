import type { LanguageModelV3Content, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { cleanText, type AssistantPart, type Json, type ToolCallPart } from '../../contracts/index.ts';

export const COMPATIBLE_PROVIDER = 'compatible';

const MAX_DEPTH = 64;
// Local servers take a placeholder such as "ollama" for a key. Hiding that word would change what the model said.
const SHORTEST_REAL_KEY = 8;

export type RequestedCall = Omit<ToolCallPart, 'stepIndex' | 'arguments'> & { arguments: Json };
export type ReplyPart = Exclude<AssistantPart, ToolCallPart> | RequestedCall;

type Clean = (text: string) => string;

export function hideKey(text: string, key: string): string {
  return key === '' ? text : text.replaceAll(key, '[key]');
}

function cleanJson(value: Json, clean: Clean, depth = 0): Json {
  if (depth > MAX_DEPTH || value === Infinity || value === -Infinity) throw new RangeError('It cannot be stored.');
  if (typeof value === 'string') return clean(value);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => cleanJson(item, clean, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [clean(key), cleanJson(item, clean, depth + 1)]),
  );
}

/** Arguments that cannot be read stay text, which the world answers with an error: a step like any other. */
function readArguments(input: string | undefined, clean: Clean): Json {
  if (!input?.trim()) return {};
  try {
    return cleanJson(JSON.parse(input) as Json, clean);
  } catch {
    return clean(input);
  }
}

function providerDataOf(metadata: SharedV3ProviderMetadata | undefined, clean: Clean): Pick<ReplyPart, 'providerData'> {
  if (!metadata) return {};
  // The SDK hands out Gemini's thought signature under our provider's name, but takes it back under "google".
  const { [COMPATIBLE_PROVIDER]: google, ...others } = metadata;
  const stored = JSON.parse(JSON.stringify({ ...others, google })) as Json;
  return { providerData: cleanJson(stored, clean) as ReplyPart['providerData'] };
}

/** A model's reply, with every text fit to store and the key taken out. */
export function readReply(content: LanguageModelV3Content[], key: string): ReplyPart[] {
  const clean: Clean = (text) => cleanText(key.length < SHORTEST_REAL_KEY ? text : hideKey(text, key));
  return content.flatMap((part): ReplyPart[] => {
    const data = providerDataOf(part.providerMetadata, clean);
    if (part.type === 'tool-call') {
      const call = { id: clean(part.toolCallId), tool: clean(part.toolName) };
      return [{ type: 'tool_call', ...call, arguments: readArguments(part.input, clean), ...data }];
    }
    // Anthropic refuses a blank text when it is sent back.
    const isKept = part.type === 'reasoning' || (part.type === 'text' && part.text.trim() !== '');
    return isKept ? [{ type: part.type, text: clean(part.text), ...data }] : [];
  });
}
