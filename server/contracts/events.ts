import * as z from 'zod';
import { JsonSchema } from './primitives.ts';

/** One call into the world and its result, as people and verifiers see it. Its index is its place among the steps. */
export const StepSchema = z.strictObject({
  tool: z.string(),
  arguments: JsonSchema,
  result: JsonSchema,
  isError: z.boolean(),
});
export type Step = z.infer<typeof StepSchema>;

const brief = z
  .string()
  .optional()
  .describe("On the first event in a hosted world: the facts of the task, as the world's server gave them.");

const CallEventSchema = z.strictObject({
  type: z.literal('call'),
  brief,
  step: StepSchema,
  intervention: z
    .enum(['refused', 'failed', 'cut'])
    .optional()
    .describe("Why the result is the runtime's: it refused the arguments, the tool failed, or its result was cut."),
  userDraft: z
    .string()
    .optional()
    .describe("What a model wrote as the user's reply. The world made the result from it."),
});
export type CallEvent = z.infer<typeof CallEventSchema>;

const EndReasonSchema = z.enum(['step_limit', 'time_limit', 'context_overflow', 'agent_stopped']);
/** Why an episode ended without `finish`. */
export type EndReason = z.infer<typeof EndReasonSchema>;

/** An episode is a version, a task and a list of these. Code acts on an event's tags, and never on a step's data. */
export const EpisodeEventSchema = z.discriminatedUnion('type', [
  CallEventSchema,
  z.strictObject({ type: z.literal('ending'), reason: EndReasonSchema, brief }),
]);
export type EpisodeEvent = z.infer<typeof EpisodeEventSchema>;

/** No tool can have this name. An agent that calls it gets an error, as for any unknown tool. */
export const ENDING_TOOL = 'episode.end';

/** What an outside agent gets for a call that comes too late, as after the step limit. It is not recorded. */
export const AFTER_THE_END = { error: 'This episode has ended.' };
/** Marks that answer in MCP's `_meta`, since a tool could give the same words. */
export const TOO_LATE = 'gatewright/too-late';

function stepsOfEvent(event: EpisodeEvent): Step[] {
  switch (event.type) {
    case 'call':
      return [event.step];
    case 'ending':
      return [{ tool: ENDING_TOOL, arguments: { reason: event.reason }, result: { ended: true }, isError: false }];
  }
}

export function stepsOf(events: readonly EpisodeEvent[]): Step[] {
  return events.flatMap(stepsOfEvent);
}

const CutResultSchema = z.strictObject({ truncated: z.literal(true), note: z.string(), text: z.string() });
const HostErrorSchema = z.object({ code: z.enum(['arguments_refused', 'tool_failed']) });

/** Version 1 of every format has only steps, and tells what the runtime did by the shape of their data. */
export function eventOfVersion1Step(step: Step): EpisodeEvent {
  if (step.tool === ENDING_TOOL && !step.isError) {
    const reason = z.object({ reason: EndReasonSchema }).safeParse(step.arguments).data?.reason;
    if (reason) return { type: 'ending', reason };
  }
  const code = step.isError ? HostErrorSchema.safeParse(step.result).data?.code : undefined;
  if (code) return { type: 'call', step, intervention: code === 'tool_failed' ? 'failed' : 'refused' };
  return CutResultSchema.safeParse(step.result).success
    ? { type: 'call', step, intervention: 'cut' }
    : { type: 'call', step };
}
