import { cleanText, limitSetting, type ExperiencePack, type Json, type Limits, type Step } from '../contracts/index.ts';
import { parseClean } from './guest/json.ts';
import type { EndReason } from './session.ts';

/** No tool can have this name. An agent that calls it gets an error, as for any unknown tool. */
const END_TOOL = 'episode.end';
const MAX_DEPTH = 64;
const MAX_TOOL_NAME = 128;

export function endStep(reason: EndReason): Step {
  return { tool: END_TOOL, arguments: { reason }, result: { ended: true }, isError: false };
}

/** Why this step ended its episode, or null when it is a call. */
export function endReasonOf(step: Step): EndReason | null {
  return step.tool === END_TOOL && !step.isError ? (step.arguments as { reason: EndReason }).reason : null;
}

export function stepLimitOf(manifest: ExperiencePack, limits: Limits): number {
  return manifest.limits.steps ?? limits.episodeSteps;
}

/** An error result that the runtime gave in place of the world's. Replay keeps it, and does not run the tool. */
export function hostError(code: 'arguments_refused' | 'tool_failed', error: string): Json {
  return { error, code };
}

export function hostErrorCode({ isError, result }: Pick<Step, 'isError' | 'result'>): Json | undefined {
  return isError ? (result as { code?: Json } | null)?.code : undefined;
}

function isDeeperThan(depth: number, value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item));
}

export interface Call {
  tool: string;
  arguments: Json;
  /** The result, when the runtime has decided it already. */
  refusal?: Json;
}

/** An agent's call as it will be recorded: its text cleaned, and its arguments dropped if they pass a limit. */
export function admitCall(name: string, args: Json, maxBytes: number): Call {
  const tool = cleanText(name.slice(0, MAX_TOOL_NAME));
  const refuse = (why: string): Call => ({ tool, arguments: null, refusal: hostError('arguments_refused', why) });
  if (isDeeperThan(MAX_DEPTH, args)) return refuse(`The arguments are nested more than ${MAX_DEPTH} levels deep.`);
  const text = JSON.stringify(args ?? {});
  const bytes = Buffer.byteLength(text);
  if (bytes > maxBytes)
    return refuse(`The arguments are ${bytes} bytes; the limit is ${maxBytes} (${limitSetting('toolArgumentBytes')}).`);
  return { tool, arguments: parseClean(text) };
}

/** A tool's result from its JSON text, cut to the limit with a marker. */
export function admitResult(text: string, maxBytes: number): Json {
  const bytes = Buffer.byteLength(text);
  if (bytes <= maxBytes) return parseClean(text);
  // In a stream, the decoder holds back a character that the cut has split.
  const start = new TextDecoder().decode(Buffer.from(text).subarray(0, maxBytes), { stream: true });
  return { truncated: true, note: `The result is ${bytes} bytes, and was cut at ${maxBytes}.`, text: cleanText(start) };
}

export function isTruncated({ result }: Step): boolean {
  return (result as { truncated?: Json } | null)?.truncated === true;
}
