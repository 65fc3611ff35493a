import {
  JSONParseError,
  type LanguageModelV3CallOptions,
  type LanguageModelV3FunctionTool,
  type LanguageModelV3Prompt,
  type SharedV3Warning,
} from '@ai-sdk/provider';
import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSettings, ProviderNote, Sign, Usage } from '../../contracts/index.ts';
import type { Outbound } from '../../platform/outbound.ts';
import { ErrorReply, Exchange, OutOfTime } from './exchange.ts';
import { diagnoseEnding, diagnoseError, diagnoseReply, isAgentsFault, isCutOff, type Failure } from './failures.ts';
import { parseJson } from './provider-error.ts';
import { apiOf, type Api } from './providers.ts';
import { readReply, type ReplyPart } from './reply.ts';
import { callOptionsFor } from './request.ts';
import { waitBeforeRetry } from './retries.ts';
import { callModel, sharedModel, type Completion } from './sdk-call.ts';
import { cleanersFor } from './secrets.ts';
import { noUsage, UNKNOWN_USAGE, usageOf } from './usage.ts';

const MESSAGE_LENGTH = 600;
const FINISH_REASON_LENGTH = 100;

/** A failure of the provider, which leaves the episode unscored. */
export type ProviderFault = Pick<Failure, 'message' | 'provider' | 'streak'>;

export interface Answer {
  parts: ReplyPart[];
  /** The conversation no longer fits the model. */
  overflowed: boolean;
  usage: Usage;
  provider: ProviderNote;
  signs: Sign[];
  /** How long the model took over the attempt that was answered. */
  ms: number;
}

interface Secrets {
  apiKey: string | null;
  headers?: Record<string, string>;
}

export interface ModelAccess extends Secrets {
  settings: AgentSettings;
  /** Asked when the provider refuses the secrets, which may have been replaced since the episode began. */
  currentSecrets?(): Promise<Secrets | null>;
  outbound: Pick<Outbound, 'send'>;
  signal: AbortSignal;
}

export interface Question {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  /** The agent has not spoken yet in this episode. */
  isOpening: boolean;
  /** A reply that is still being streamed after this long is given up, and the answer has no parts. */
  msLeft: number;
}

/** The models that have answered this process. */
const provenModels = new LRUCache<string, true>({ max: 1000 });

const DROPPED: Record<string, Sign> = {
  temperature: 'temperature_dropped',
  topP: 'top_p_dropped',
  reasoningEffort: 'reasoning_effort_dropped',
  maxOutputTokens: 'output_capped',
};

function signsOf(warnings: SharedV3Warning[]): Sign[] {
  return warnings.flatMap((warning) => {
    const sign = 'feature' in warning ? DROPPED[warning.feature] : undefined;
    return sign ? [sign] : [];
  });
}

/** The Responses API gives a reason only for a reply that is incomplete. */
function finishReasonOf(api: Api, { finishReason: { raw, unified } }: Completion): string | null {
  if (raw || api.name === 'openai_compatible' || unified === 'other') return raw ?? null;
  return unified === 'tool-calls' ? 'tool_calls' : 'stop';
}

/** A reply counts as 'calls' only if the arguments of every call could be read. Otherwise its calls count as text. */
function holdingsOf(parts: ReplyPart[]): 'calls' | 'text' | 'nothing' {
  const calls = parts.filter((part) => part.type === 'tool_call');
  if (calls.length > 0 && calls.every((call) => typeof call.arguments !== 'string')) return 'calls';
  return calls.length > 0 || parts.some(({ type }) => type === 'text') ? 'text' : 'nothing';
}

/** The SDK refuses sound JSON with a key such as "__proto__", and runs out of stack on arguments nested too deep. */
function isUnreadableCall(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (JSONParseError.isInstance(error)) return parseJson(error.text) !== undefined;
  return (error instanceof RangeError && /call stack/.test(error.message)) || isUnreadableCall(error.cause);
}

function diagnose(error: unknown, question: Question): Failure {
  if (error instanceof ErrorReply) return diagnoseReply(error.reply, question);
  const failure = diagnoseError(error);
  return isUnreadableCall(error) ? { ...failure, kind: 'garbled' } : failure;
}

const refusesStreams = ({ provider: { status, message } }: Failure): boolean =>
  (status === 400 || status === 422) && /\bstream(ing|_options)?\b/i.test(message ?? '');

/** All that depends on the secrets. */
interface Signing {
  secrets: string;
  clean: ReturnType<typeof cleanersFor>;
  optionsFor: (question: Question) => LanguageModelV3CallOptions;
}

function signingWith({ apiKey, headers = {} }: Secrets, api: Api, settings: AgentSettings): Signing {
  const key = apiKey?.trim() ?? '';
  return {
    secrets: JSON.stringify([key, headers]),
    clean: cleanersFor(key, headers),
    optionsFor: callOptionsFor(api, settings, key, headers),
  };
}

/** Makes an episode's model calls, with retries. */
export class ModelClient {
  readonly #access: ModelAccess;
  readonly #api: Api;
  readonly #modelId: string;
  #signing: Signing;
  #stream: boolean;

  constructor(access: ModelAccess) {
    const { settings } = access;
    this.#access = access;
    this.#api = apiOf(settings);
    this.#modelId = `${this.#api.address} ${settings.model}`;
    this.#signing = signingWith(access, this.#api, settings);
    this.#stream = settings.stream;
  }

  /** It rejects only when the signal aborts, or `currentSecrets` does. */
  async ask(question: Question): Promise<Answer | { fault: ProviderFault }> {
    const { signal } = this.#access;
    const firstAskedAt = performance.now();
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#attempt(question);
      if ('parts' in outcome) return outcome;
      if (this.#stream && refusesStreams(outcome)) {
        this.#stream = false;
        continue;
      }
      if (outcome.streak && (await this.#takeNewSecrets())) continue;
      const spentMs = performance.now() - firstAskedAt;
      const waitMs = waitBeforeRetry(outcome, { attempt, spentMs, isProven: provenModels.has(this.#modelId) });
      if (waitMs === null) {
        const message = this.#shorten(outcome.message) + (attempt > 1 ? ` (tried ${attempt} times)` : '');
        return { fault: { message, provider: this.#storable(outcome.provider), streak: outcome.streak } };
      }
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }

  /**
   * Reads the agent's secrets again, and says whether they have changed. Providers refuse a key under many statuses, so
   * this is tried after any failure that would meet every episode, and not only after a 401.
   */
  async #takeNewSecrets(): Promise<boolean> {
    const current = await this.#access.currentSecrets?.();
    if (!current) return false;
    const refused = this.#signing;
    this.#signing = signingWith(current, this.#api, this.#access.settings);
    return this.#signing.secrets !== refused.secrets;
  }

  async #attempt(question: Question): Promise<Answer | Failure> {
    const { settings, outbound, signal } = this.#access;
    // Loading a provider's package must not count as the model's time.
    await sharedModel(this.#api, settings);
    const exchange = new Exchange(outbound, signal, question.msLeft);
    const empty = (usage: Usage, provider: ProviderNote, overflowed = false): Answer => {
      return { parts: [], overflowed, usage, provider: this.#storable(provider), signs: [], ms: exchange.ms };
    };
    const blame = (failure: Failure, usage: Usage): Answer | Failure => {
      return isAgentsFault(failure) ? empty(usage, failure.provider, failure.kind === 'overflow') : failure;
    };

    let completion: Completion;
    try {
      const options = this.#signing.optionsFor(question);
      completion = await callModel(this.#api, { settings, options, exchange, stream: this.#stream });
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof OutOfTime) return empty(UNKNOWN_USAGE, { status: 200, message: null, finishReason: null });
      const failure = diagnose(error, question);
      if (!(error instanceof ErrorReply)) return blame(failure, UNKNOWN_USAGE);
      // The model did write a garbled reply, but the error gives no usage. It counts as none, because unknown usage
      // would stop a run that has a budget.
      if (failure.kind === 'garbled')
        return { ...empty(noUsage(settings), failure.provider), signs: ['reply_unparsed'] };
      return blame(failure, noUsage(settings));
    }
    provenModels.set(this.#modelId, true);

    const parts = readReply(completion.content, this.#signing.clean.reply);
    const usage = usageOf(settings, completion.usage);
    const finishReason = finishReasonOf(this.#api, completion);
    const failure = diagnoseEnding(finishReason, holdingsOf(parts));
    if (failure) return blame(failure, usage);
    const signs = signsOf(completion.warnings);
    if (isCutOff(finishReason)) signs.push('reply_cut');
    return { ...empty(usage, { status: 200, message: null, finishReason }), parts, signs };
  }

  #shorten(text: string): string {
    return this.#signing.clean.error(text).slice(0, MESSAGE_LENGTH).toWellFormed();
  }

  #storable({ status, message, finishReason }: ProviderNote): ProviderNote {
    return {
      status,
      message: message && this.#shorten(message),
      finishReason:
        finishReason && this.#signing.clean.reply(finishReason).slice(0, FINISH_REASON_LENGTH).toWellFormed(),
    };
  }
}
