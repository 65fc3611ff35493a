import {
  cleanText,
  hasUser,
  USER_TOOL,
  type AssistantPart,
  type EndReason,
  type ExperiencePack,
  type TranscriptMessage,
  type Turn,
} from '../../contracts/index.ts';
import type { Session } from '../session.ts';
import { Conversations, nextPhaseOf } from './conversations.ts';
import { ModelClient, type Answer, type ModelAccess, type ProviderFault } from '../models/model.ts';
import type { RequestedCall } from '../models/reply.ts';
import { PromptWatch, signsOfReply } from '../models/signs.ts';
import { isParting, replyIn, speechOf, startOf, textOf } from './talk.ts';
import { DELEGATE_TOOL, DelegationSchema, FINISH_TOOL, teamOf, type Role, type Team } from './team.ts';
import { noUsage } from '../models/usage.ts';

const MAX_SILENT_REPLIES = 3;
// Talk within a team takes no steps, so the step limit alone would never end it.
const MAX_TURNS_WITHOUT_STEP = 40;

const REMINDER = `No tool call was received. Go on with a well-formed tool call, or call "${FINISH_TOOL}" to report.`;
const CUT_OFF = 'your reply was cut off at the limit on output tokens';
const REMINDER_AFTER_CUT = `No tool call was received: ${CUT_OFF}. Go on with a shorter reply that calls a tool.`;

/** A call that was cut off has arguments that are broken, or that the provider has emptied. */
function isUnfinished({ parts, signs }: Answer, call: RequestedCall): boolean {
  if (!signs.includes('reply_cut')) return false;
  const lacksArguments = typeof call.arguments === 'string' || JSON.stringify(call.arguments) === '{}';
  return call === parts.at(-1) && lacksArguments;
}

export interface ModelEpisode extends ModelAccess {
  /** It has already replayed the steps of `storedTurns`. */
  session: Session;
  manifest: Pick<ExperiencePack, 'schemaVersion' | 'tools' | 'limits'>;
  storedTurns: Turn[];
  /** Awaited after each model call and its steps, before the next call. */
  record(turn: Turn): Promise<void>;
}

function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
  });
}

class AgentLoop {
  readonly #episode: ModelEpisode;
  readonly #team: Team;
  readonly #hasUser: boolean;
  readonly #conversations: Conversations;
  readonly #promptWatch = new PromptWatch();
  #lastTurn: Turn | undefined;
  #newMessages: TranscriptMessage[] = [];
  #msLeft: number;
  #turnsWithoutStep = 0;

  constructor(episode: ModelEpisode) {
    this.#episode = episode;
    this.#hasUser = hasUser(episode.manifest);
    this.#team = teamOf(episode.settings, episode.manifest.tools, this.#hasUser);
    this.#conversations = new Conversations(episode.session);
    this.#msLeft = episode.manifest.limits.seconds * 1000;
    for (const turn of episode.storedTurns) {
      for (const message of turn.messages) this.#conversations.add(message);
      this.#charge(turn.agentMs, turn.steps.length);
      // The watch compares each turn with those before it, so it must see the stored ones too.
      this.#promptWatch.wasCut(turn);
      this.#lastTurn = turn;
    }
  }

  async play(): Promise<ProviderFault | null> {
    const { session, signal, record } = this.#episode;
    const model = new ModelClient(this.#episode);
    while (!session.ended) {
      signal.throwIfAborted();
      const speech = this.#hasUser ? speechOf(this.#lastTurn, this.#team.lead.actor) : '';
      if (speech) {
        await this.#tellUser(speech);
        continue;
      }
      const role = this.#briefNextActor();
      const answer = await model.ask({
        prompt: this.#conversations.promptOf(role.actor),
        tools: role.tools,
        isOpening: !this.#lastTurn,
        msLeft: this.#msLeft,
      });
      if ('fault' in answer) return answer.fault;

      const firstStep = session.steps.length;
      const startedAt = performance.now() - answer.ms;
      const overflowedWithNoReply = answer.overflowed && answer.parts.length === 0;
      if (!overflowedWithNoReply) await this.#act(role, answer, startedAt + this.#msLeft);
      const agentMs = Math.ceil(performance.now() - startedAt);
      this.#charge(agentMs, session.steps.length - firstStep);
      const reason = this.#reasonToEnd(answer);
      if (reason) await session.end(reason);

      signal.throwIfAborted();
      const steps = session.steps.slice(firstStep);
      const { usage, provider } = answer;
      const turn: Turn = { actor: role.actor, messages: this.#newMessages, steps, usage, provider, agentMs };
      const needsNoCall = this.#hasUser && role.tools.every(({ name }) => name === FINISH_TOOL);
      const signs = [...answer.signs, ...(needsNoCall ? [] : signsOfReply(answer.parts))];
      if (this.#promptWatch.wasCut(turn)) signs.push('prompt_cut');
      if (signs.length > 0) turn.signs = signs;
      await record(turn);
      this.#lastTurn = turn;
      this.#newMessages = [];
    }
    return null;
  }

  /**
   * Sends the agent's words to the user as a separate turn. That way the model's call is stored before the user
   * answers, and the wait does not count against the agent's time.
   */
  async #tellUser(text: string): Promise<void> {
    const { session, signal, settings, record } = this.#episode;
    const firstStep = session.steps.length;
    await unlessAborted(session.call(USER_TOOL, { text }), signal);
    const steps = session.steps.slice(firstStep);
    this.#charge(0, steps.length);
    this.#lastTurn = { actor: this.#team.lead.actor, messages: [], steps, usage: noUsage(settings), agentMs: 0 };
    await record(this.#lastTurn);
  }

  #say(message: TranscriptMessage): void {
    this.#newMessages.push(message);
    this.#conversations.add(message);
  }

  #charge(agentMs: number, steps: number): void {
    this.#msLeft -= agentMs;
    this.#turnsWithoutStep = steps > 0 ? 0 : this.#turnsWithoutStep + 1;
    if (steps > 0) this.#conversations.silentReplies = 0;
  }

  #reasonToEnd({ overflowed, parts }: Answer): EndReason | undefined {
    if (overflowed) return 'context_overflow';
    if (this.#msLeft <= 0) return 'time_limit';
    const isSpeaking = this.#hasUser && textOf(parts) !== '';
    const isSilent = this.#conversations.silentReplies >= MAX_SILENT_REPLIES && !isSpeaking;
    return isSilent || this.#turnsWithoutStep >= MAX_TURNS_WITHOUT_STEP ? 'agent_stopped' : undefined;
  }

  /** Finds whose turn it is, and tells them what they need to take it. */
  #briefNextActor(): Role {
    const conversations = this.#conversations;
    const { lead, members } = this.#team;
    const news: string[] = [];
    const waiting = conversations.delegation ? undefined : conversations.firstUnanswered;
    if (waiting) {
      const { member, task } = DelegationSchema.parse(waiting.arguments);
      this.#say({ type: 'delegation', actor: lead.actor, callId: waiting.id, member, task });
      news.push(`The lead hands you this part:\n${task}`);
    }

    const role = members.get(conversations.delegation?.member ?? '') ?? lead;
    const { actor, prompt } = role;
    const reply = replyIn(this.#lastTurn);
    if (conversations.promptOf(actor).length === 0) {
      const { system, user } = startOf(prompt, this.#episode.session.instruction, role === lead);
      if (system.trim() !== '') this.#say({ type: 'system', actor, text: cleanText(system) });
      news.unshift(user, conversations.phaseMessage ?? '');
    } else if (reply !== undefined) {
      news.push(reply);
    } else if (role === lead && conversations.silentReplies > 0) {
      news.push(this.#lastTurn?.signs?.includes('reply_cut') ? REMINDER_AFTER_CUT : REMINDER);
    }
    if (news.length > 0) this.#say({ type: 'user', actor, text: cleanText(news.filter(Boolean).join('\n\n')) });
    return role;
  }

  #isDelegation(role: Role, { tool }: RequestedCall): boolean {
    return tool === DELEGATE_TOOL && role === this.#team.lead && this.#team.members.size > 0;
  }

  /** Why this actor may not make the call. A tool that does not exist is the world's to refuse, as a step. */
  #objectionTo(role: Role, call: RequestedCall): string | undefined {
    const { members } = this.#team;
    if (this.#isDelegation(role, call)) {
      const member = DelegationSchema.safeParse(call.arguments).data?.member ?? '';
      return members.has(member)
        ? undefined
        : `give a "task", and as "member" one of ${[...members.keys()].join(', ')}`;
    }
    const isIn = (tools: { name: string }[]): boolean => tools.some(({ name }) => name === call.tool);
    const isWithheld = !isIn(role.tools) && isIn(this.#episode.manifest.tools);
    return isWithheld ? 'the tool is not one of yours' : undefined;
  }

  /** Makes the calls of a reply in order. Each gets one result, whether or not it reaches the world. */
  async #act(role: Role, answer: Answer, deadline: number): Promise<void> {
    const { session, signal } = this.#episode;
    const { actor } = role;
    const parts: AssistantPart[] = [];
    const refusals: TranscriptMessage[] = [];
    let hasDelegated = false;
    let phase: ReturnType<typeof nextPhaseOf>;

    const obstacleTo = (call: RequestedCall): string | undefined => {
      if (session.ended) return 'the episode has ended';
      if (performance.now() >= deadline) return 'the time is up';
      if (isUnfinished(answer, call)) return `${CUT_OFF}, so send a shorter one`;
      if (this.#hasUser && role === this.#team.lead && isParting(answer.parts))
        return 'your message goes to the user first';
      if (phase) return 'a new phase has begun';
      if (hasDelegated && !this.#isDelegation(role, call)) return 'read the report of the work handed out first';
      return this.#objectionTo(role, call);
    };

    for (const part of answer.parts) {
      if (part.type !== 'tool_call') {
        parts.push(part);
        continue;
      }
      const id = this.#conversations.claimCallId(part.id);
      const obstacle = obstacleTo(part);
      if (obstacle) {
        parts.push({ ...part, id, stepIndex: null });
        refusals.push({ type: 'tool_result', actor, callId: id, text: `Not called: ${obstacle}.`, isError: true });
        continue;
      }
      if (this.#isDelegation(role, part)) {
        // It takes no step. Its result is the member's report, which comes in a later turn.
        parts.push({ ...part, id, stepIndex: null });
        hasDelegated = true;
        continue;
      }
      signal.throwIfAborted();
      const { arguments: args, ...call } = part;
      parts.push({ ...call, id, stepIndex: session.steps.length });
      const step = await unlessAborted(session.call(call.tool, args), signal);
      phase = nextPhaseOf(step);
    }

    this.#say({ type: 'assistant', actor, parts });
    for (const refusal of refusals) this.#say(refusal);
    if (phase?.clearConversation) this.#say({ type: 'cleared', actor });
    if (!parts.some(({ type }) => type === 'tool_call')) this.#reportToLead(parts);
  }

  #reportToLead(parts: AssistantPart[]): void {
    const { delegation } = this.#conversations;
    if (!delegation) return;
    const report = textOf(parts);
    const text = report || 'The member stopped without a report.';
    this.#say({ type: 'tool_result', actor: delegation.actor, callId: delegation.callId, text, isError: !report });
  }
}

/**
 * Plays a model, or a team, until the session ends (null) or the provider fails. It goes on from `storedTurns` without
 * making their calls again, and rejects when `record` does or `signal` aborts.
 */
export function playModelAgent(episode: ModelEpisode): Promise<ProviderFault | null> {
  return new AgentLoop(episode).play();
}
