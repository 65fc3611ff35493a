import type { ExperiencePack, Finding, Json, Judgement, StateChange, Step } from '../contracts/index.ts';

export interface PlayablePack {
  /** An interpreter is shared only by episodes with the same id: one version of one organization's pack. */
  id: string;
  manifest: ExperiencePack;
  bundle: string;
}

/** Why an episode ended without `finish`. */
export type EndReason = 'step_limit' | 'time_limit' | 'context_overflow' | 'agent_stopped';

/** One episode in progress. Calls are taken one at a time, in the order made. */
export interface Session {
  /** The pack's instruction with the facts of this task. */
  readonly instruction: string;
  /** Every step so far. A call that reaches the step limit adds two: its own, and the one that ends the episode. */
  readonly steps: readonly Step[];
  readonly ended: boolean;
  /** Never rejects for anything that the agent did: a bad call gives a step with `isError`. */
  call(tool: string, args: Json): Promise<Step>;
  /** Records the step that ends the episode, unless it has ended. */
  end(reason: EndReason): Promise<void>;
  /** Runs the verifier. A terminal pack's results reach `onFinding` one by one. */
  judge(onFinding?: (finding: Finding) => void): Promise<Judgement>;
  /** Frees the world or the sandbox, and interrupts a call in progress. */
  close(): Promise<void>;
}

/** The result of `finish` before a world's last phase. */
export interface NextPhase {
  nextPhase: { message: string; clearConversation: boolean };
}

export interface PlayedEpisode {
  steps: Step[];
  /** `digestOf(steps)`, taken in the thread that played them. */
  stepsHash: string;
  judgement: Judgement;
}

/** Steps to take on a seed, whatever results they once had. Those after the episode's end are dropped. */
export interface Rehearsal {
  seed: number;
  steps: Step[];
  wantsState?: boolean;
}

export interface Rehearsed extends Omit<PlayedEpisode, 'steps'> {
  /** What the world's tools threw, with their source lines. */
  toolFaults: string[];
  /** The final state, if it was asked for. */
  state?: Json;
}

export interface Runtime {
  /** Plays a batch of a work pack's episodes with a scripted baseline. A fault in one leaves the others whole. */
  playBatch(pack: PlayablePack, baseline: string, tasks: { seed: number; trial: number }[]): Promise<PlayedEpisode[]>;
  /** Opens a work world and replays `steps` in it, or opens a new terminal workspace. */
  open(pack: PlayablePack, seed: number, steps?: Step[]): Promise<Session>;
  /** Plays a terminal pack's baseline in an open session, waiting for `afterStep` between calls. */
  driveBaseline(
    pack: PlayablePack,
    baseline: string,
    task: { seed: number; trial: number },
    session: Session,
    afterStep?: () => Promise<void>,
  ): Promise<void>;
  /**
   * Gives an episode's instruction and, by replay, what each step from `from` on changed in a work world.
   * A terminal episode is not replayed, and has no such changes.
   */
  inspect(
    pack: PlayablePack,
    seed: number,
    steps: Step[],
    from: number,
  ): Promise<{ instruction: string; changes: StateChange[][] }>;
  /** Plays changed copies of work episodes, for certification. */
  rehearse(pack: PlayablePack, rehearsals: Rehearsal[]): Promise<Rehearsed[]>;
  /**
   * Calls a named export of the world's index.ts, or else a method of its default export, under the limits of one
   * call. Rejects with a PackFault that names the source line.
   */
  callExport(pack: PlayablePack, name: string, input: Json): Promise<Json>;
  close(): Promise<void>;
}

/** Thrown by `open` and `call` when the pack's own code fails in a way that no step can record. */
export class PackFault extends Error {
  /** The limit that the code passed, if that is why it failed. */
  limit?: string;
}
