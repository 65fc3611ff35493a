import diff from 'microdiff';
import * as z from 'zod';
import type { Json, Judgement, Limits, StateChange, Step } from '../../contracts/index.ts';
import { digestOf } from '../../scoring/index.ts';
import { Instances } from '../guest/instances.ts';
import { parseClean } from '../guest/json.ts';
import { PackFault } from '../session.ts';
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

type Opened = { instruction: string; ended: boolean };

function changesBetween(before: Json, after: Json): StateChange[] {
  return diff({ state: before }, { state: after }, { cyclesFix: false }).map((change) => ({
    path: change.path.slice(1).join('.'),
    ...('oldValue' in change && { before: change.oldValue as Json }),
    ...('value' in change && { after: change.value as Json }),
  }));
}

function unplayed(judgement: Judgement): PlayedEpisode {
  return { steps: [], stepsHash: digestOf([]), judgement };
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
    const requests = tasks.map(({ seed, trial }) => ({ baseline, seed, trial, stepLimit }));
    const played: PlayedEpisode[] = [];
    while (played.length < tasks.length) {
      const instance = await this.instances.get(pack).catch((error: unknown) => verifierFault(error));
      if ('verdict' in instance) return [...played, ...tasks.slice(played.length).map(() => unplayed(instance))];

      const { interpreter, live } = instance;
      const results = interpreter.callSome('play', requests.slice(played.length), EPISODE_CPU_ALLOWANCE);
      // Open sessions may have filled the heap, so that episode gets another try in a new interpreter.
      if (interpreter.broken && live.size > 0) results.pop();
      for (const result of results) played.push(this.playedOf(pack, result));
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
        results.push({ ...unplayed(verifierFault(error)), toolFaults: [] });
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

  async open(session: number, pack: PlayablePack, seed: number, steps: Step[]): Promise<Opened> {
    const episode = await WorkEpisode.open(this.instances, pack, seed);
    await episode.restore(steps);
    this.sessions.set(session, episode);
    return { instruction: episode.instruction, ended: episode.ended };
  }

  /** Spares the copy of a bundle that this thread has already. Null when it does not. */
  async openKnown(session: number, packId: string, seed: number, steps: Step[]): Promise<Opened | null> {
    const pack = this.instances.packOf(packId);
    return pack ? this.open(session, pack, seed, steps) : null;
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

  private playedOf({ manifest }: PlayablePack, fromPack: Json | PackFault): PlayedEpisode {
    if (fromPack instanceof PackFault) return unplayed(verifierFault(fromPack));
    let steps: Step[] = [];
    let judgement: Judgement;
    try {
      steps = this.stepsOf(fromPack);
      judgement = judgementOf(manifest, fromPack, steps);
    } catch (error) {
      judgement = verifierFault(error);
    }
    return { steps, stepsHash: digestOf(steps), judgement };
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
