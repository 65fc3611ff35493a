import * as z from 'zod';
import type { Json, Judgement, Step } from '../../contracts/index.ts';
import { canonicalJson } from '../../scoring/index.ts';
import type { Instance, Instances } from '../guest/instances.ts';
import { PackFault, type EndReason, type PlayablePack } from '../session.ts';
import { admitResult, endReasonOf, endStep, hostError, hostErrorCode, isTruncated, type Call } from '../steps.ts';
import { judgementOf, parseFromPack, verifierFault } from './verdict.ts';

const OpenedSchema = z.object({ instruction: z.string(), size: z.int().min(0) });
const CalledSchema = z.object({ result: z.string(), isError: z.boolean(), ended: z.boolean() });

/** Rough sizes in the heap: of an empty episode, and of a parsed state beside its JSON. */
const EPISODE_BYTES = 4096;
const STATE_BYTES_PER_CHARACTER = 5;

let lastId = 0;

/**
 * A work episode, in a worker thread. It is its seed and its steps: the interpreter's copy of the state
 * is only a cache, which replay rebuilds after a fault or when other episodes have pushed it out.
 */
export class WorkEpisode {
  readonly steps: Step[] = [];
  /** What the world's code threw, with its source line. The agent never sees these. */
  readonly toolFaults: string[] = [];
  instruction = '';
  ended = false;
  private readonly id = ++lastId;
  private endReason: EndReason = 'agent_stopped';
  private size = 0;
  private holder: WeakRef<Instance> | undefined;

  private constructor(
    private readonly instances: Instances,
    private readonly pack: PlayablePack,
    private readonly seed: number,
  ) {}

  static async open(instances: Instances, pack: PlayablePack, seed: number): Promise<WorkEpisode> {
    // A message brings its own copy of the bundle. Episodes share the instance's.
    const episode = new WorkEpisode(instances, (await instances.get(pack)).pack, seed);
    await episode.withState(() => {});
    return episode;
  }

  async call(call: Call): Promise<Step> {
    await this.withState(() => {});
    let step: Step;
    try {
      step = await this.withState((instance) => this.apply(instance, call));
    } catch (error) {
      if (!(error instanceof PackFault)) throw error;
      this.toolFaults.push(`${call.tool}: ${error.message}`);
      // What a world throws may give its answer away, but a limit's name cannot.
      const why = `The tool ${error.limit ? `passed ${error.limit}` : 'failed inside the simulation'}. Nothing was changed.`;
      step = { tool: call.tool, arguments: call.arguments, result: hostError('tool_failed', why), isError: true };
    }
    this.steps.push(step);
    return step;
  }

  /** Takes a recorded step again, and gives the step as it comes out now. */
  async repeat(recorded: Step): Promise<Step> {
    const reason = endReasonOf(recorded);
    return reason ? this.end(reason) : this.call(callOf(recorded));
  }

  /** Takes recorded steps again, and checks that each gives the recorded result. */
  async restore(steps: readonly Step[]): Promise<void> {
    for (const [index, recorded] of steps.entries()) {
      if (this.ended) throw new PackFault(`Step ${index} comes after the end of the episode.`);
      const step = await this.repeat(recorded);
      // Where a result is cut depends on a setting, which may have changed since.
      if (!isTruncated(step) && !isTruncated(recorded) && canonicalJson(step) !== canonicalJson(recorded)) {
        throw new PackFault(`Step ${index} (${recorded.tool}) gives another result when it is replayed.`);
      }
      this.steps[index] = recorded;
    }
  }

  end(reason: EndReason): Step {
    const step = endStep(reason);
    this.steps.push(step);
    this.ended = true;
    this.endReason = reason;
    return step;
  }

  state(): Promise<Json> {
    return this.withState(({ interpreter }) => interpreter.call('state', { id: this.id }));
  }

  async judge(): Promise<Judgement> {
    try {
      const request = { id: this.id, ending: this.endReason };
      const judged = await this.withState(({ interpreter }) => interpreter.call('judge', request));
      return judgementOf(this.pack.manifest, judged, this.steps);
    } catch (error) {
      return verifierFault(error);
    } finally {
      // A verifier may sort or change the state as it reads.
      this.release();
    }
  }

  release(): void {
    this.holder?.deref()?.live.delete(this.id);
  }

  private apply({ interpreter }: Instance, { tool, arguments: args, refusal }: Call): Step {
    // The database does not keep the order of keys, so the world always gets them sorted.
    const request = { id: this.id, tool, args: canonicalJson(args), error: refusal && JSON.stringify(refusal) };
    const { result, isError, ended } = parseFromPack(CalledSchema, interpreter.call('call', request));
    this.ended ||= ended;
    this.size += request.args.length + result.length;
    return { tool, arguments: args, result: admitResult(result, this.instances.limits.toolOutputBytes), isError };
  }

  private async withState<Result>(work: (instance: Instance) => Result): Promise<Result> {
    const instance = await this.instances.get(this.pack);
    const { interpreter, live } = instance;
    const isLive = live.get(this.id);
    const neighbours = live.size - (isLive ? 1 : 0);
    try {
      if (!isLive) this.rebuild(instance);
      const result = work(instance);
      // The cache weighs an entry again only when its value changes, and takes none that is heavier than itself.
      live.set(this.id, this.size, { size: Math.min(this.size, live.maxSize), noDisposeOnSet: true });
      return result;
    } catch (error) {
      if (!interpreter.broken && !live.delete(this.id)) interpreter.call('close', { id: this.id });
      // Other episodes may have filled the heap. Alone in a new interpreter, this one answers only for itself.
      if (interpreter.broken && neighbours > 0) return this.withState(work);
      throw error;
    }
  }

  private rebuild(instance: Instance): void {
    const opened = parseFromPack(OpenedSchema, instance.interpreter.call('open', { id: this.id, seed: this.seed }));
    this.holder = new WeakRef(instance);
    this.instruction = opened.instruction;
    this.size = opened.size * STATE_BYTES_PER_CHARACTER + EPISODE_BYTES;
    for (const step of this.steps) if (!endReasonOf(step)) this.apply(instance, callOf(step));
  }
}

function callOf(step: Step): Call {
  return { tool: step.tool, arguments: step.arguments, refusal: hostErrorCode(step) ? step.result : undefined };
}
