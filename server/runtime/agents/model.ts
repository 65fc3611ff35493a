import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModelV3, LanguageModelV3FunctionTool, LanguageModelV3Prompt } from '@ai-sdk/provider';
import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanText, type AgentSettings, type ModelProvider, type Usage } from '../../contracts/index.ts';
import { diagnose, type Failure } from './failures.ts';
import { COMPATIBLE_PROVIDER, hideKey, readReply, type ReplyPart } from './reply.ts';

const OWN_ADDRESSES: Record<ModelProvider, string> = {
  openai_compatible: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
};

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 2 * 60_000;
const LONGEST_RETRYING_MS = 15 * 60_000;
const MESSAGE_LENGTH = 600;

/** A failure of the provider, which leaves the episode unscored. With `stopsRun`, every other call would fail too. */
export interface ProviderFault {
  message: string;
  stopsRun: boolean;
}

export interface Answer {
  parts: ReplyPart[];
  /** The conversation no longer fits the model. */
  overflowed: boolean;
  usage: Usage;
  /** How long the attempt that was answered took. */
  ms: number;
}

export interface ModelAccess {
  settings: AgentSettings;
  apiKey: string | null;
  fetch: typeof fetch;
  signal: AbortSignal;
}

export type AskModel = (
  prompt: LanguageModelV3Prompt,
  tools: LanguageModelV3FunctionTool[],
) => Promise<Answer | { fault: ProviderFault }>;

// Without an address and a key, the SDK would take the operator's own from the environment.
function createModel({ provider, model, baseUrl }: AgentSettings, send: typeof fetch): LanguageModelV3 {
  const connection = { baseURL: baseUrl ?? OWN_ADDRESSES[provider], apiKey: '', fetch: send };
  if (provider === 'anthropic') return createAnthropic(connection).languageModel(model);
  return createOpenAICompatible({
    ...connection,
    name: COMPATIBLE_PROVIDER,
    // OpenAI's reasoning models refuse the older name, which is the only one that some other servers know.
    transformRequestBody: connection.baseURL.startsWith(OWN_ADDRESSES.openai_compatible)
      ? ({ max_tokens, ...body }: Record<string, unknown>) => ({ ...body, max_completion_tokens: max_tokens })
      : undefined,
  }).chatModel(model);
}

// A new model object compiles its schemas again, which costs a quarter of a short episode. So they are shared, and the
// key travels with each call.
const models = new LRUCache<string, { model: LanguageModelV3; send: typeof fetch }>({ max: 100 });

function sharedModel(settings: AgentSettings, send: typeof fetch): LanguageModelV3 {
  const id = JSON.stringify([settings.provider, settings.baseUrl, settings.model]);
  const known = models.get(id);
  if (known?.send === send) return known.model;
  const model = createModel(settings, send);
  models.set(id, { model, send });
  return model;
}

function keyHeader(provider: ModelProvider, key: string): Record<string, string> {
  if (key === '') return {};
  return provider === 'anthropic' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` };
}

function usageOf(settings: AgentSettings, inputTokens: number | null, outputTokens: number | null): Usage {
  const { inputPricePerMillion: inputPrice, outputPricePerMillion: outputPrice } = settings;
  const known = inputTokens !== null && outputTokens !== null && inputPrice !== null && outputPrice !== null;
  const costUsd = known ? (inputTokens * inputPrice + outputTokens * outputPrice) / 1e6 : null;
  return { inputTokens, outputTokens, costUsd };
}

function tokenCount(reported: number | undefined): number | null {
  return reported !== undefined && Number.isSafeInteger(reported) && reported >= 0 ? reported : null;
}

/** How long to wait before the next attempt, or null to give up. */
function waitBeforeRetry({ kind, retryAfterMs }: Failure, attempt: number, spentMs: number): number | null {
  if (kind !== 'passing' || attempt === ATTEMPTS || spentMs > LONGEST_RETRYING_MS) return null;
  // The jitter keeps a thousand episodes from coming back in the same instant.
  const waitMs = retryAfterMs ?? FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.5 + Math.random());
  return waitMs > LONGEST_WAIT_MS ? null : waitMs;
}

/** Gives a function that makes one model call, with retries. It rejects only when `signal` aborts. */
export function connectModel({ settings, apiKey, fetch, signal }: ModelAccess): AskModel {
  const key = apiKey?.trim() ?? '';
  const model = sharedModel(settings, fetch);
  const everyCall = {
    headers: keyHeader(settings.provider, key),
    abortSignal: signal,
    temperature: settings.temperature ?? undefined,
    topP: settings.topP ?? undefined,
    maxOutputTokens: settings.maxOutputTokens ?? undefined,
  };

  return async (prompt, tools) => {
    const firstAskedAt = performance.now();
    for (let attempt = 1; ; attempt++) {
      const askedAt = performance.now();
      try {
        const { content, usage, finishReason } = await model.doGenerate({ ...everyCall, prompt, tools });
        // OpenRouter reports a failure upstream in this way, under status 200.
        if (finishReason.raw === 'error') throw new Error('The reply broke off with an error.');
        return {
          parts: readReply(content, key),
          overflowed: finishReason.raw === 'model_context_window_exceeded',
          usage: usageOf(settings, tokenCount(usage.inputTokens.total), tokenCount(usage.outputTokens.total)),
          ms: performance.now() - askedAt,
        };
      } catch (error) {
        signal.throwIfAborted();
        const failure = diagnose(error, { isOpening: !prompt.some(({ role }) => role === 'assistant') });
        if (failure.kind === 'overflow' || failure.kind === 'garbled') {
          const overflowed = failure.kind === 'overflow';
          const tokens = overflowed ? 0 : null;
          return { parts: [], overflowed, usage: usageOf(settings, tokens, tokens), ms: performance.now() - askedAt };
        }
        const waitMs = waitBeforeRetry(failure, attempt, performance.now() - firstAskedAt);
        if (waitMs === null) {
          const message = cleanText(hideKey(failure.message, key).slice(0, MESSAGE_LENGTH));
          const tries = attempt > 1 ? ` (tried ${attempt} times)` : '';
          return { fault: { message: message + tries, stopsRun: failure.kind === 'set_up' } };
        }
        await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  };
}
