import { messageOf, type ProviderNote } from '../../contracts/index.ts';
import { AddressRefusedError } from '../../platform/outbound.ts';
import { readError, type HttpReply } from './provider-error.ts';

export interface Failure {
  /**
   * The agent caused `overflow` and `garbled` (a call that could not be read), so they are scored. The others leave
   * the episode unscored: `passing` after retries, and `lasting` at once.
   */
  kind: 'overflow' | 'garbled' | 'passing' | 'lasting';
  /** Like the note's, it may hold the key, if the provider echoed it. */
  message: string;
  provider: ProviderNote;
  /** Names a failure that would probably meet every episode. A run stops when several in a row end with the same. */
  streak?: string;
  retryAfterMs?: number;
}

export const isAgentsFault = ({ kind }: Failure): boolean => kind === 'overflow' || kind === 'garbled';

/** What is known of a call that failed. */
interface Evidence {
  /** Null when no reply came. */
  status: number | null;
  /** The provider's message, then the body that it came in; or a finish reason; or the network's error. */
  words: string;
  /** The agent has not spoken yet. */
  isOpening: boolean;
}

interface Rule {
  name: string;
  status: (number | null)[] | '4xx' | 'any';
  words?: RegExp;
  when?(evidence: Evidence): boolean;
  kind: Failure['kind'];
  meetsEveryEpisode?: true;
  advice?: string;
}

const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (prompt length|number of tokens)|(array|string)_above_max_length|request_too_large/i;
const FILTERED =
  /content_(filter|policy)|content filtering|invalid_prompt|PROHIBITED_CONTENT|was flagged|data_inspection_failed/i;
const UNPARSED_CALL = /tool_use_failed|(error parsing|failed to parse) tool call|failed to parse input at pos/i;
// Ollama passes on the bare error of Go's JSON or XML reader. A "<" is a gateway that met a page of HTML.
const UNPARSED_BY_OLLAMA =
  /^(failed to parse (JSON|XML)|XML syntax error|expected element type|unexpected end of JSON input|invalid character '[^<])/;
const OUTPUT_LIMIT = /max_(completion_|output_)?tokens\W* (is too large|must be|cannot be greater)|max_tokens: \d+ >/i;

/**
 * Servers add the limit on output tokens to the prompt's length, and report too large a sum as an overflow. When that
 * limit takes more than a quarter of the context, the setting is at fault and not the agent.
 */
function reservesMuchOfContext({ words }: Evidence): boolean {
  const context = /maximum context length is (\d+)/.exec(words)?.[1];
  const reserved = /\b(\d+) (output tokens|in the (completion|output))/.exec(words)?.[1];
  return Number(reserved) > Number(context) / 4;
}

const LOWER_THE_LIMIT = 'Lower the limit on output tokens.';

/**
 * Whose fault a failed call is. The first row that fits decides. Words count only under a status at which a provider is
 * known to use them, and only the rows `garbled` and `overflow` blame the agent.
 */
// prettier-ignore
const RULES: Rule[] = [
  // These bodies quote the model, so they come first: their other words prove nothing.
  { name: 'unparsed call',   status: [400, 500],      words: UNPARSED_CALL,              kind: 'garbled' },
  { name: 'unparsed call',   status: [500],           words: UNPARSED_BY_OLLAMA,         kind: 'garbled' },

  { name: 'no credit',       status: '4xx',           words: /insufficient_quota|credit balance is too low/i,
                                                                                         kind: 'lasting', meetsEveryEpisode: true },
  { name: 'rate limit',      status: [408, 409, 429],                                    kind: 'passing' },
  { name: 'rate limit',      status: [413],           words: /rate_limit|per minute/i,   kind: 'passing' },
  { name: 'filtered',        status: '4xx',           words: FILTERED,                   kind: 'lasting' },
  { name: 'wrong key',       status: [401, 402],                                         kind: 'lasting', meetsEveryEpisode: true },
  { name: 'not found',       status: [403, 404],                                         kind: 'passing', meetsEveryEpisode: true },

  { name: 'output limit',    status: [400, 422],      words: OUTPUT_LIMIT,               kind: 'lasting', meetsEveryEpisode: true, advice: LOWER_THE_LIMIT },
  { name: 'output limit',    status: [400, 422],      when: reservesMuchOfContext,       kind: 'lasting', meetsEveryEpisode: true, advice: LOWER_THE_LIMIT },
  { name: 'small context',   status: [400, 413, 422], words: TOO_LONG, when: ({ isOpening }) => isOpening,
                                                                                         kind: 'lasting', meetsEveryEpisode: true, advice: 'The task alone does not fit. Give the model a larger context.' },
  { name: 'overflow',        status: [400, 413, 422], words: TOO_LONG,                   kind: 'overflow' },
  { name: 'refused request', status: '4xx',                                              kind: 'lasting', meetsEveryEpisode: true },
  { name: 'redirect',        status: [301, 302, 303, 307, 308],                          kind: 'lasting', meetsEveryEpisode: true },

  { name: 'unreachable',     status: [null],          words: /ENOTFOUND|ECONNREFUSED|CERT|Proxy response \(40[37]\)/,
                                                                                         kind: 'passing', meetsEveryEpisode: true },
];

/** The same for the finish reason of a reply that came whole, when it is none of the ordinary ones. */
// prettier-ignore
const ENDINGS: Rule[] = [
  { name: 'overflow',      status: 'any', words: /^model_context_window_exceeded$/,                  kind: 'overflow' },
  { name: 'unparsed call', status: 'any', words: /^(MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)$/, kind: 'garbled' },
  { name: 'filtered',      status: 'any', words: /^(content_filter|refusal|sensitive|safety|recitation|blocklist|prohibited_content|spii)$/i,
                                                                                                     kind: 'lasting' },
];

/** A 5xx, a lost connection, a reply that broke off, and whatever no row knows. */
const OUTAGE: Rule = { name: 'outage', status: 'any', kind: 'passing' };

function fits({ status, words, when }: Rule, evidence: Evidence): boolean {
  const isClientError = Math.floor((evidence.status ?? 0) / 100) === 4;
  const hasStatus = status === 'any' || (status === '4xx' ? isClientError : status.includes(evidence.status));
  return hasStatus && (words?.test(evidence.words) ?? true) && (when?.(evidence) ?? true);
}

function judge(rules: Rule[], evidence: Evidence, message: string, provider: ProviderNote): Failure {
  const { name, kind, meetsEveryEpisode, advice } = rules.find((rule) => fits(rule, evidence)) ?? OUTAGE;
  return {
    kind,
    message: advice ? `${advice} ${message}` : message,
    provider,
    streak: meetsEveryEpisode && [name, evidence.status].filter(Boolean).join(' '),
  };
}

/** For a reply with an error's status, or with an error in its body. `isOpening`: the agent has not spoken yet. */
export function diagnoseReply(reply: HttpReply, { isOpening = false } = {}): Failure {
  const { status, message, retryAfterMs } = readError(reply);
  const code = status === reply.status ? '' : ` with the error ${status}`;
  const wait = retryAfterMs ? ` and asked for a wait of ${Math.ceil(retryAfterMs / 1000)} s` : '';
  const failure = judge(
    RULES,
    { status, words: `${message}\n${reply.body}`, isOpening },
    `The provider answered ${reply.status}${code}${wait}: ${message}`,
    { status, message, finishReason: null },
  );
  return { ...failure, retryAfterMs };
}

/** For a call that brought no reply, or one that could not be read. */
export function diagnoseError(error: unknown): Failure {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  const message = messageOf(error) || code;
  const provider = { status: null, message, finishReason: null };
  if (error instanceof AddressRefusedError) return { kind: 'lasting', message, provider, streak: 'refused address' };
  const evidence = { status: null, words: `${code} ${message}`, isOpening: false };
  return judge(RULES, evidence, `The model call failed: ${message}`, provider);
}

const CUT_OFF = /^(length|model_length|max_tokens|max_output_tokens)$/i;
const ORDINARY = /^(stop|stop_sequence|end_turn|pause_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i;
const BROKEN_OFF = /^(error|abort|insufficient_system_resource)$/;

export const isCutOff = (finishReason: string | null): boolean => CUT_OFF.test(finishReason ?? '');

/** For a reply that came whole. Null when it is the model's own, to be played. */
export function diagnoseEnding(finishReason: string | null, holds: 'calls' | 'text' | 'nothing'): Failure | null {
  const words = finishReason ?? '';
  if (ORDINARY.test(words) || CUT_OFF.test(words)) return null;
  const said = words ? `with the finish reason "${words}"` : 'with no finish reason';
  const message = `The provider ended ${holds === 'nothing' ? 'an empty' : 'a'} reply ${said}.`;
  const provider = { status: 200, message: null, finishReason };
  const failure = judge(ENDINGS, { status: 200, words, isOpening: false }, message, provider);
  // Some servers give no reason, or one of their own, with a reply that is plainly sound.
  const hasWholeCalls = holds === 'calls' && !BROKEN_OFF.test(words);
  const isTextWithNoReason = holds === 'text' && words === '';
  const isSound = hasWholeCalls || isTextWithNoReason;
  return failure.kind === 'passing' && isSound ? null : failure;
}
