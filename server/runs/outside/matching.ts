// An outside agent's messages and its steps reach us by different ways, and nothing in one names the other. So a
// model's call is matched with the step that it became by its tool, its arguments and its place.
import { isDeepStrictEqual } from 'node:util';
import type { Step, ToolCallPart, TranscriptMessage } from '../../contracts/index.ts';
import type { StoredTurn } from '../episodes/steps.ts';

/** Frameworks put their name for the server in front, as in "mcp__gatewright__finish". */
export function namesTool(called: string, tool: string): boolean {
  if (called === tool) return true;
  if (!called.endsWith(tool)) return false;
  const characterBefore = called.at(-tool.length - 1) ?? '';
  return /[^a-z0-9]/i.test(characterBefore);
}

interface Call {
  part: ToolCallPart;
  /** How many steps had been taken when the reply with this call was stored. */
  stepsBefore: number;
  /** How many had been taken when the reply before that one was stored. */
  stepsBeforeLast: number;
}

const hasSameArguments = ({ part }: Call, step: Step): boolean => isDeepStrictEqual(part.arguments, step.arguments);

/** From the surest to the least sure. */
const MATCHES: ((call: Call, step: Step, index: number) => boolean)[] = [
  (call, step, index) => index >= call.stepsBefore && hasSameArguments(call, step),
  // An agent may make a call while the rest of the reply is still being streamed.
  (call, step, index) => index >= call.stepsBeforeLast && hasSameArguments(call, step),
  // A framework may change the arguments on their way, as by dropping nulls.
  (call, _step, index) => index >= call.stepsBefore,
];

function pair(calls: Set<Call>, allSteps: Step[]): Map<ToolCallPart, number> {
  const paired = new Map<ToolCallPart, number>();
  const free = new Map(allSteps.entries());
  for (const matches of MATCHES) {
    for (const call of calls) {
      if (paired.has(call.part) || call.part.isOwnTool) continue;
      for (const [index, step] of free) {
        if (!namesTool(call.part.tool, step.tool) || !matches(call, step, index)) continue;
        paired.set(call.part, index);
        free.delete(index);
        break;
      }
    }
  }
  return paired;
}

interface Arrival {
  messages: TranscriptMessage[];
  /** They are a whole conversation, and not its latest part. */
  cameAfterSteps: boolean;
}

/** Gives the step of each call that has one, and those of the arriving results that only repeat a step's. */
export function matchSteps(
  stored: StoredTurn[],
  arrival: Arrival = { messages: [], cameAfterSteps: false },
): { steps: Map<ToolCallPart, number>; doubles: Set<TranscriptMessage> } {
  const calls = new Set<Call>();
  // Some servers give every call the same id, and then the results come in the order of the calls.
  let unanswered: Call[] = [];
  let stepsBeforeLast = 0;

  /** Gives the call that the message answers, if it is a result. */
  function follow(message: TranscriptMessage, stepsBefore: number): Call | undefined {
    if (message.type === 'assistant') {
      const parts = message.parts.filter((part) => part.type === 'tool_call');
      const made = parts.map((part) => ({ part, stepsBefore, stepsBeforeLast }));
      for (const call of made) calls.add(call);
      unanswered = [...made, ...unanswered];
      stepsBeforeLast = stepsBefore;
    }
    if (message.type !== 'tool_result') return undefined;
    const at = unanswered.findIndex(({ part }) => part.id === message.callId);
    return at < 0 ? undefined : unanswered.splice(at, 1)[0];
  }

  const allSteps: Step[] = [];
  for (const { source, messages = [], steps } of stored) {
    for (const message of source === 'recorded' ? messages : []) {
      // A result was stored only because its call had become no step, and a later step must not be taken for it.
      const answered = follow(message, allSteps.length);
      if (answered) calls.delete(answered);
    }
    allSteps.push(...steps);
  }
  const answers = arrival.messages.map((message) => ({
    message,
    call: follow(message, arrival.cameAfterSteps ? 0 : allSteps.length),
  }));

  const steps = pair(calls, allSteps);
  const doubles = answers.filter(({ call }) => call && steps.has(call.part)).map(({ message }) => message);
  return { steps, doubles: new Set(doubles) };
}

/** An episode's turns, in which each recorded call names its step. That was not known when the call was stored. */
export function withStepIndexes(turns: StoredTurn[]): StoredTurn[] {
  if (!turns.some(({ source }) => source === 'recorded')) return turns;
  const linked = structuredClone(turns);
  for (const [part, stepIndex] of matchSteps(linked).steps) part.stepIndex = stepIndex;
  return linked;
}
