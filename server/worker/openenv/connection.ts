import {
  AFTER_THE_END,
  describeIssues,
  highestLevel,
  type ExperiencePack,
  type Json,
  type Step,
} from '../../contracts/index.ts';
import { organizationOf } from '../../platform/ids.ts';
import { notFound, Refusal } from '../../platform/refusal.ts';
import { parseEpisodeId, type OutsideAction } from '../../runs/index.ts';
import type { WorkerContext } from '../context.ts';
import type { Claimer } from '../outside/claim.ts';
import { callRequest } from '../outside/repeats.ts';
import type { Visits } from '../outside/visits.ts';
import type { Presence } from './presence.ts';
import { errorFrame, MessageSchema, type Frame, type Message } from './protocol.ts';
import { resultIn, type Result, type ResultReader } from './results.ts';
import { answerRpc, type RpcCall } from './rpc.ts';

/** An episode of an open-ended run is never handed out again. */
const ATTEMPT = 1;

/** What all of a worker's connections share. */
export interface Services {
  worker: WorkerContext;
  visits: Visits;
  claim: Claimer;
  presence: Presence;
  readResult: ResultReader;
}

interface Current {
  id: string;
  /** The key of the reset that began it. */
  resetKey?: string;
  stepCount: number;
  /** Set once it has ended. */
  result?: Result | null;
}

function observationFrame(observation: object, metadata: object = {}, result: Result | null = null): Frame {
  if (!result) return { type: 'observation', data: { observation, reward: null, done: false, metadata } };
  const { reward, ...reasons } = result;
  const data = { observation, reward, done: true, metadata: { ...metadata, ...reasons } };
  // Some trainers count a null reward as 0, and all of them notice an error.
  return reward === null ? errorFrame('UNSCORED', result.feedback, data) : { type: 'observation', data };
}

function toolResult(step: Step | null): object {
  return { data: step ? step.result : AFTER_THE_END, is_error: step?.isError ?? true };
}

/** One OpenEnv client, which plays one episode after another of an open-ended run. */
export class Connection {
  #current: Current | undefined;

  constructor(
    private readonly services: Services,
    private readonly runId: string,
    private readonly manifest: ExperiencePack,
  ) {}

  /** Takes one message at a time, and never rejects. Null means that the client has said goodbye. */
  async answer(text: string): Promise<Frame | null> {
    let body: unknown;
    try {
      body = JSON.parse(text);
    } catch {
      return errorFrame('INVALID_JSON', 'The message is not JSON.');
    }
    const message = MessageSchema.safeParse(body);
    if (!message.success) {
      const isOfType = message.error.issues[0]?.path[0] === 'type';
      return errorFrame(isOfType ? 'UNKNOWN_TYPE' : 'VALIDATION_ERROR', describeIssues(message.error));
    }
    try {
      return await this.#take(message.data);
    } catch (error) {
      if (error instanceof Refusal) return errorFrame(error.code, error.message);
      this.services.worker.platform.log.error({ err: error }, 'an OpenEnv message failed');
      return errorFrame('EXECUTION_ERROR', 'The gateway failed. Send the same message again.');
    } finally {
      this.services.presence.hold(this, this.#current?.result ? undefined : this.#current?.id);
    }
  }

  async #take(message: Message): Promise<Frame | null> {
    switch (message.type) {
      case 'reset':
        return this.#reset(message);
      case 'step': {
        const { data, key, episode_id } = message;
        if (data.type === 'list_tools') return this.#listTools();
        const { step, result } = await this.#call(this.#episode(episode_id), data.tool_name, data.arguments, key);
        return observationFrame({ tool_name: data.tool_name, result: toolResult(step), error: null }, {}, result);
      }
      case 'stop':
      case 'abandon': {
        const result = await this.#stop(this.#episode(message.episode_id), message.type === 'abandon');
        return observationFrame({}, {}, result);
      }
      case 'mcp':
        return { type: 'mcp', data: await answerRpc(message.data, this.manifest, (call) => this.callTool(call)) };
      case 'state':
        return {
          type: 'state',
          data: { episode_id: this.#current?.id ?? null, step_count: this.#current?.stepCount ?? 0 },
        };
      case 'close':
        await this.#stopCurrent();
        return null;
    }
  }

  #listTools(): Frame {
    const { tools, taskCount = null } = this.manifest;
    return observationFrame(
      { tools: tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })) },
      { levels: highestLevel(this.manifest), task_count: taskCount },
    );
  }

  async #reset({ key, data: { seed, level, held_out } }: Message & { type: 'reset' }): Promise<Frame> {
    const isSentAgain = key !== undefined && key === this.#current?.resetKey;
    if (!isSentAgain) await this.#stopCurrent();
    const { runId } = this;
    const handover = await this.services.claim({ runId, claimKey: key, wish: { seed, level, heldOut: held_out } });
    if (!handover) return this.#whyNoEpisode();
    const { episodeId, instruction, task } = handover;
    this.#current = { id: episodeId, resetKey: key, stepCount: 0 };
    return observationFrame({ instruction }, { episode_id: episodeId, ...task });
  }

  async #whyNoEpisode(): Promise<Frame> {
    const tenant = this.services.worker.platform.tenant(organizationOf(this.runId));
    const run = await tenant.db((tx) => tx.run.findFirst({ where: { id: this.runId } }));
    if (!run || run.finishedAt || run.stopReason) throw runHasEnded(run?.stopReason);
    return errorFrame(
      'CAPACITY_REACHED',
      "The organization's quota of running episodes, or its terminals, are in use.",
    );
  }

  /** The episode that a message is about. Without an id it must be running, so that its reward is paid once. */
  #episode(id: string | undefined): Current {
    if (id === undefined) {
      if (this.#current && !this.#current.result) return this.#current;
      throw new Refusal('INVALID_INPUT', 'No episode is running. Send a reset.');
    }
    if (parseEpisodeId(id).runId !== this.runId) throw notFound('episode');
    if (this.#current?.id !== id) this.#current = { id, stepCount: 0 };
    return this.#current;
  }

  async #call(
    episode: Current,
    tool: string,
    args: object,
    idempotencyKey?: string,
  ): Promise<{ step: Step | null; result: Result | null }> {
    const call = { tool, arguments: args as Json };
    const request = callRequest(this.services.worker.platform, call, { idempotencyKey });
    const outcome = await this.#act(episode, {
      type: 'call',
      episodeId: episode.id,
      attempt: ATTEMPT,
      ...call,
      request,
    });
    episode.stepCount++;
    return outcome;
  }

  async #stop(episode: Current, abandons: boolean): Promise<Result | null> {
    return (await this.#act(episode, { type: 'stop', episodeId: episode.id, attempt: ATTEMPT, abandons })).result;
  }

  /** When a client resets or closes during an episode, that counts as its model stopping, and not as abandoning it. */
  async #stopCurrent(): Promise<void> {
    if (this.#current && !this.#current.result) await this.#stop(this.#current, false);
  }

  async #act(episode: Current, action: OutsideAction): Promise<{ step: Step | null; result: Result | null }> {
    const { visits, readResult } = this.services;
    const attempt = visits.attemptAtHand(episode.id);
    const step = await visits.act(action);
    if (attempt?.result) {
      episode.result = resultIn(attempt.result.receipt);
    } else if (step && visits.attemptAtHand(episode.id)) {
      // The episode is still running in this worker, so there is no result to read.
      episode.result = null;
    } else {
      episode.result = await readResult(episode.id);
    }
    return { step, result: episode.result };
  }

  async callTool({ name, arguments: args }: RpcCall): Promise<object> {
    return toolResult((await this.#call(this.#episode(undefined), name, args ?? {})).step);
  }
}

export function runHasEnded(stopReason: string | null | undefined): Refusal {
  return new Refusal('ALREADY_FINISHED', `This run has ended. ${stopReason ?? 'Open another.'}`);
}
