import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  SharedV3Warning,
} from '@ai-sdk/provider';
import { LRUCache } from 'lru-cache';
import type { AgentSettings } from '../../contracts/index.ts';
import { ChatCompletion } from './chat-completion.ts';
import { chatRequest } from './chat-request.ts';
import type { Exchange } from './exchange.ts';
import type { Api } from './providers.ts';

export type Completion = Pick<LanguageModelV3GenerateResult, 'content' | 'finishReason' | 'usage' | 'warnings'>;

type Block = Extract<LanguageModelV3Content, { text: string }>;
type Send = (url: URL, init: RequestInit) => Promise<string>;

// A new model object compiles its schemas again, which costs a quarter of a short episode. So they are shared, the key
// travels with each call, and a call's signal, which the SDK hands on to `fetch`, says how to send that call.
const models = new LRUCache<string, Promise<LanguageModelV3>>({ max: 100 });
const senders = new WeakMap<AbortSignal, Send>();

const sharedFetch: typeof fetch = async (url, init) => {
  const send = init?.signal && senders.get(init.signal);
  if (!send || url instanceof Request) throw new TypeError('The SDK made a request outside a call.');
  return new Response(await send(new URL(url), init));
};

function sentBy(send: Send, options: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
  const { signal } = new AbortController();
  senders.set(signal, send);
  return { ...options, abortSignal: signal };
}

export function sharedModel(api: Api, settings: AgentSettings): Promise<LanguageModelV3> | undefined {
  if (!api.createModel) return undefined;
  const id = JSON.stringify([api.name, api.address, settings.model, settings.apiVersion]);
  const model = models.get(id) ?? api.createModel(settings, { baseURL: api.address, apiKey: '', fetch: sharedFetch });
  models.set(id, model);
  return model;
}

async function collect(stream: AsyncIterable<LanguageModelV3StreamPart>): Promise<Completion> {
  const content: LanguageModelV3Content[] = [];
  const blocks = new Map<string, Block>();
  let warnings: SharedV3Warning[] = [];
  for await (const part of stream) {
    switch (part.type) {
      case 'stream-start':
        warnings = part.warnings;
        break;
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const block: Block = blocks.get(type + part.id) ?? { type, text: '' };
        if (!blocks.has(type + part.id)) content.push(block);
        blocks.set(type + part.id, block);
        if ('delta' in part) block.text += part.delta;
        block.providerMetadata = part.providerMetadata ?? block.providerMetadata;
        break;
      }
      case 'tool-call':
        content.push(part);
        break;
      case 'error':
        throw part.error instanceof Error ? part.error : new Error(JSON.stringify(part.error));
      case 'finish': {
        // When a stream just stops, most packages still send a `finish`, with the reason 'other' and no raw reason.
        const { finishReason, usage } = part;
        const brokeOff = finishReason.unified === 'other' && !finishReason.raw;
        if (!brokeOff) return { content, finishReason, usage, warnings };
        break;
      }
      default:
      // A tool call also arrives whole, and an agent has no use for the other parts.
    }
  }
  throw new Error('The reply broke off.');
}

/** Some gateways answer a request for a stream with a whole reply. */
class WholeReply extends Error {
  constructor(readonly body: string) {
    super('The reply was not streamed.');
  }
}

async function callChatServer({ address }: Api, { settings, options, exchange, stream }: Call): Promise<Completion> {
  const url = new URL(`${address.replace(/\/$/, '')}/chat/completions`);
  return new ChatCompletion(await exchange.send(url, chatRequest(settings, options, stream))).completion;
}

async function callOwnApi(model: LanguageModelV3, { options, exchange, stream }: Call): Promise<Completion> {
  const send: Send = async (url, init) => {
    const received = await exchange.send(url, init);
    if ('events' in received) return received.events.map((data) => `data: ${data.replaceAll('\n', ' ')}\n\n`).join('');
    if (stream) throw new WholeReply(received.body);
    return received.body;
  };
  if (!stream) return model.doGenerate(sentBy(send, options));
  try {
    return await collect((await model.doStream(sentBy(send, options))).stream);
  } catch (error) {
    if (!(error instanceof WholeReply)) throw error;
    return model.doGenerate(sentBy(() => Promise.resolve(error.body), options));
  }
}

interface Call {
  settings: AgentSettings;
  options: LanguageModelV3CallOptions;
  exchange: Exchange;
  stream: boolean;
}

export async function callModel(api: Api, call: Call): Promise<Completion> {
  const model = await sharedModel(api, call.settings);
  return model ? callOwnApi(model, call) : callChatServer(api, call);
}
