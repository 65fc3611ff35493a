import {
  isDeeperThan,
  SOLO_ACTOR,
  type AssistantPart,
  type ChatMessage,
  type ChatToolCall,
  type Json,
  type ToolCallPart,
  type TranscriptMessage,
} from '../../contracts/index.ts';
import { matchSteps, namesTool } from './matching.ts';
import type { NewTurn, StoredTurn } from '../episodes/steps.ts';

const MAX_ARGUMENT_DEPTH = 64;

/** Arguments that cannot be read stay text. */
function readArguments(text: string): Json {
  try {
    const value = JSON.parse(text || '{}') as Json;
    return isDeeperThan(MAX_ARGUMENT_DEPTH, value) ? text : value;
  } catch {
    return text;
  }
}

function callPart({ id, function: { name, arguments: text } }: ChatToolCall, packTools: string[]): ToolCallPart {
  const part: ToolCallPart = { type: 'tool_call', id, tool: name, stepIndex: null, arguments: readArguments(text) };
  return packTools.some((tool) => namesTool(name, tool)) ? part : { ...part, isOwnTool: true };
}

function transcriptMessage(message: ChatMessage, packTools: string[]): TranscriptMessage {
  const actor = SOLO_ACTOR;
  switch (message.role) {
    case 'system':
    case 'developer':
      return { actor, type: 'system', text: message.content };
    case 'user':
      return { actor, type: 'user', text: message.content };
    case 'tool':
    case 'function':
      return { actor, type: 'tool_result', callId: message.tool_call_id, text: message.content, isError: false };
    case 'assistant': {
      const parts: AssistantPart[] = [];
      if (message.reasoning_content) parts.push({ type: 'reasoning', text: message.reasoning_content });
      if (message.content.trim()) parts.push({ type: 'text', text: message.content });
      parts.push(...message.tool_calls.map((call) => callPart(call, packTools)));
      return { actor, type: 'assistant', parts };
    }
  }
}

/** A turn, and the index of the step before which it is told. */
export interface PlacedTurn {
  turn: NewTurn;
  beforeStep: number;
}

export interface Transcribed {
  stored: StoredTurn[];
  packTools: string[];
}

/** What is new in one model call, without the results that its steps hold already. */
export function recordedMessages(chat: ChatMessage[], { stored, packTools }: Transcribed): TranscriptMessage[] {
  const messages = chat.map((message) => transcriptMessage(message, packTools));
  const { doubles } = matchSteps(stored, { messages, cameAfterSteps: false });
  return messages.filter((message) => !doubles.has(message));
}

/** A whole conversation that is reported at the end, as a turn for each reply, each before the steps that it led to. */
export function reportedTurns(chat: ChatMessage[], { stored, packTools }: Transcribed): PlacedTurn[] {
  const messages = chat.map((message) => transcriptMessage(message, packTools));
  const { steps, doubles } = matchSteps(stored, { messages, cameAfterSteps: true });
  const stepCount = stored.reduce((sum, turn) => sum + turn.steps.length, 0);
  const turns: PlacedTurn[] = [];
  let waiting: TranscriptMessage[] = [];
  let nextStep = 0;
  const place = (beforeStep: number): void => {
    turns.push({ beforeStep, turn: { events: [], messages: waiting, source: 'self_reported' } });
    waiting = [];
  };

  for (const message of messages) {
    if (doubles.has(message)) continue;
    waiting.push(message);
    if (message.type !== 'assistant') continue;
    const calls = message.parts.filter((part) => part.type === 'tool_call');
    for (const call of calls) call.stepIndex = steps.get(call) ?? null;
    const taken = calls.flatMap(({ stepIndex }) => stepIndex ?? []);
    // A reply goes before its first step. With no step, it goes after the steps so far, or after all if it is the last.
    if (taken.length > 0) place(Math.max(nextStep, Math.min(...taken)));
    else if (message === messages.at(-1)) place(stepCount);
    else place(nextStep);
    nextStep = Math.max(nextStep, ...taken.map((index) => index + 1));
  }
  if (waiting.length > 0) place(nextStep);
  return turns;
}
