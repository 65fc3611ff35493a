import { APICallError, JSONParseError } from '@ai-sdk/provider';
import { messageOf } from '../../contracts/index.ts';
import { AddressRefusedError } from '../../platform/outbound.ts';

export interface Failure {
  /**
   * The agent caused `overflow` and `garbled` (a reply that could not be read), so they are scored. Of the provider's,
   * `passing` is worth a retry, `lasting` ends the episode, and `set_up` would end every episode of the run.
   */
  kind: 'overflow' | 'garbled' | 'passing' | 'lasting' | 'set_up';
  message: string;
  retryAfterMs?: number;
}

// Providers share no codes for these cases, so their words are all there is to go by.
const OVERFLOW =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (prompt length|number of tokens)|(array|string)_above_max_length/i;
const GARBLED_CALL = /tool_use_failed|(error parsing|failed to parse) tool call/i;
const NO_CREDIT = /insufficient_quota|credit balance is too low/i;
const UNKNOWN_MODEL = /model_not_found|not a valid model|invalid model/i;
const FILTERED = /content_filter|content filtering|invalid_prompt/i;

const SET_UP_STATUSES = new Set([401, 402, 403, 404, 405]);
const PASSING_STATUSES = new Set([408, 409, 429]);

/** `Retry-After` is a number of seconds or an HTTP date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function kindOf({ responseBody: body = '', cause }: APICallError, status: number, isOpening: boolean): Failure['kind'] {
  // The SDK refuses sound JSON that has a key such as "__proto__", which a model can put in its arguments.
  if (status < 300) return JSONParseError.isInstance(cause) && isJson(body) ? 'garbled' : 'passing';
  // This body quotes the model, so its other words prove nothing.
  if (GARBLED_CALL.test(body)) return 'garbled';
  if (status < 400 || SET_UP_STATUSES.has(status) || NO_CREDIT.test(body) || UNKNOWN_MODEL.test(body)) return 'set_up';
  if (PASSING_STATUSES.has(status)) return 'passing';
  if (status === 413 || OVERFLOW.test(body)) return 'overflow';
  if (status >= 500) return 'passing';
  // Before the model has said anything, a bad request comes from the settings, unless the task's text was filtered.
  return isOpening && !FILTERED.test(body) ? 'set_up' : 'lasting';
}

/** Says whose fault a failed model call is. The message may hold the key, if the provider echoed it. */
export function diagnose(error: unknown, { isOpening }: { isOpening: boolean }): Failure {
  if (error instanceof AddressRefusedError) return { kind: 'set_up', message: error.message };
  // The SDK runs out of stack on arguments nested thousands deep.
  if (error instanceof RangeError && /call stack/.test(error.message))
    return { kind: 'garbled', message: error.message };
  if (!APICallError.isInstance(error) || error.statusCode === undefined) {
    const isUnknownHost = error instanceof Error && 'code' in error && error.code === 'ENOTFOUND';
    return { kind: isUnknownHost ? 'set_up' : 'passing', message: `The model call failed: ${messageOf(error)}` };
  }

  const { statusCode, responseHeaders, responseBody, data } = error;
  const wait = retryAfterMs(responseHeaders?.['retry-after']);
  const asked = wait ? ` and asked for a wait of ${Math.ceil(wait / 1000)} s` : '';
  const detail = data === undefined && responseBody ? `${error.message}: ${responseBody}` : error.message;
  return {
    kind: kindOf(error, statusCode, isOpening),
    message: `The provider answered ${statusCode}${asked}: ${detail}`,
    retryAfterMs: wait,
  };
}
