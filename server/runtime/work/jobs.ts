import diff from 'microdiff';
import * as z from 'zod';
import type { Json, Judgement, Limits, StateChange, Step } from '../../contracts/index.ts';
import { digestOf } from '../../scoring/index.ts';
import { Instances } from '../guest/instances.ts';
import { parseClean } from '../guest/json.ts';
import type { EndReason, PlayablePack, PlayedEpisode, Rehearsal, Rehearsed } from '../session.ts';
import { admitResult, endStep, stepLimitOf, type Call } from '../steps.ts';
import { WorkEpisode } from './episode.ts';
import { judgementOf, parseFromPack, verifierFault } from './verdict.ts';

/** A scripted episode is one call into the interpreter: the generator, the baseline, its tools and the verifier. */
const EPISODE_CPU_ALLOWANCE = 3;

const PlayedSchema = z.object({
  steps: z.array(z.object({ tool: z.string(), arguments: z.string(), result: z.string(), isError: z.boolean() })),
  ending: z.string(),
});

function changesBetween(before: Json, after: Json): StateChange[] {
  return diff({ state: before }, { state: after }, { cyclesFix: false }).map((change) => ({
    path: change.path.slice(1).join('.'),
    ...('oldValue' in change && { before: change.oldValue as Json }),
    ...('value' in change && { after: change.value as Json }),
  }));
}

/** What a worker thread can be asked to do. It does one job at a time. */
export class Jobs {
  private readonly instances: Instances;
  private readonly sessions = new Map<number, WorkEpisode>();

  constructor(private readonly limits: Limits) {
    this.instances = new Instances(limits);
  }

  async callExport(pack: PlayablePack, name: string, input: Json): Promise<Json> {
    return (await this.instances.get(pack)).interpreter.call(name, input);
  }

  async playBatch(
    pack: PlayablePack,
    baseline: string,
    tasks: { seed: number; trial: number }[],
  ): Promise<PlayedEpisode[]> {
    const stepLimit = stepLimitOf(pack.manifest, this.limits);
    const played: PlayedEpisode[] = [];
    for (const { seed, trial } of tasks) {
      let steps: Step[] = [];
      let judgement: Judgement;
      try {
        const { interpreter } = await this.instances.get(pack);
        const fromPack = interpreter.call('play', { baseline, seed, trial, stepLimit }, EPISODE_CPU_ALLOWANCE);
        steps = this.stepsOf(fromPack);
        judgement = judgementOf(pack.manifest, fromPack, steps);
      } catch (error) {
        judgement = verifierFault(error);
      }
      played.push({ steps, stepsHash: digestOf(steps), judgement });
    }
    return played;
  }

  async rehearse(pack: PlayablePack, rehearsals: Rehearsal[]): Promise<Rehearsed[]> {
    const results: Rehearsed[] = [];
    for (const { seed, steps, wantsState } of rehearsals) {
      try {
        const episode = await WorkEpisode.open(this.instances, pack, seed);
        for (const step of steps) if (!episode.ended) await episode.repeat(step);
        const { toolFaults } = episode;
        const state = wantsState ? await episode.state() : undefined;
        results.push({ judgement: await episode.judge(), stepsHash: digestOf(episode.steps), toolFaults, state });
      } catch (error) {
        results.push({ judgement: verifierFault(error), stepsHash: digestOf([]), toolFaults: [] });
      }
    }
    return results;
  }

  async inspect(
    pack: PlayablePack,
    seed: number,
    steps: Step[],
    from: number,
  ): Promise<{ instruction: string; changes: StateChange[][] }> {
    const episode = await WorkEpisode.open(this.instances, pack, seed);
    try {
      for (const step of steps.slice(0, from)) await episode.repeat(step);
      const changes: StateChange[][] = [];
      let before = await episode.state();
      for (const step of steps.slice(from)) {
        await episode.repeat(step);
        const after = await episode.state();
        changes.push(changesBetween(before, after));
        before = after;
      }
      return { instruction: episode.instruction, changes };
    } finally {
      episode.release();
    }
  }

  async open(
    session: number,
    pack: PlayablePack,
    seed: number,
    steps: Step[],
  ): Promise<{ instruction: string; ended: boolean }> {
    const episode = await WorkEpisode.open(this.instances, pack, seed);
    await episode.restore(steps);
    this.sessions.set(session, episode);
    return { instruction: episode.instruction, ended: episode.ended };
  }

  async call(session: number, call: Call): Promise<{ step: Step; ended: boolean }> {
    const episode = this.episodeOf(session);
    return { step: await episode.call(call), ended: episode.ended };
  }

  end(session: number, reason: EndReason): Step {
    return this.episodeOf(session).end(reason);
  }

  judge(session: number): Promise<Judgement> {
    return this.episodeOf(session).judge();
  }

  close(session: number): void {
    this.sessions.get(session)?.release();
    this.sessions.delete(session);
  }

  private episodeOf(session: number): WorkEpisode {
    const episode = this.sessions.get(session);
    if (!episode) throw new Error('The session is closed.');
    return episode;
  }

  private stepsOf(fromPack: Json): Step[] {
    const { steps, ending } = parseFromPack(PlayedSchema, fromPack);
    const calls = steps.map((step) => ({
      ...step,
      arguments: parseClean(step.arguments),
      result: admitResult(step.result, this.limits.toolOutputBytes),
    }));
    return ending === 'step_limit' || ending === 'agent_stopped' ? [...calls, endStep(ending)] : calls;
  }
}
