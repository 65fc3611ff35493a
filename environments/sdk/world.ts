import type { Baseline } from './baseline.ts';
import type { Clock } from './clock.ts';
import type { Random } from './random.ts';
import type { Report } from './report.ts';
import type { Shape, ToolContext, Tools } from './tool.ts';
import type { Verdict } from './verdict.ts';

export interface GenerateContext<Params = unknown, Hidden = unknown> {
  /** For picking from a fixed list of cases. Never put it in the brief or the state. */
  seed: number;
  random: Random;
  params: Params;
  hiddenState: Hidden;
}

export interface Phase {
  message: string;
  clearConversation: boolean;
}

/** What one seed gives. `state` and `truth` are plain JSON. */
export interface Task<State, Truth> {
  /** The facts of this task, which follow the manifest's instruction. */
  brief: string;
  state: State;
  /** For the verifier alone. */
  truth: Truth;
  /** Where the simulated clock starts, as in "2026-03-02T09:00:00Z". */
  now?: string;
  /** The phases after the first. Each `finish` but the last opens the next one. */
  nextPhases?: Phase[];
}

export interface Step {
  index: number;
  tool: string;
  arguments: unknown;
  result: unknown;
  isError: boolean;
  phase: number;
}

export type Ending = 'finished' | 'policy_stop' | 'step_limit' | 'time_limit' | 'context_overflow' | 'agent_stopped';

export interface VerifyContext<State, Truth, Params = unknown, Hidden = unknown> {
  /** The state as it was generated. Read the required work from here or from `truth`, which no agent can edit. */
  initial: State;
  state: State;
  truth: Truth;
  steps: Step[];
  /** The report that ended the last phase. */
  report: Report | null;
  /** The report of each phase that was finished. */
  reports: Report[];
  ending: Ending;
  clock: Pick<Clock, 'now'>;
  params: Params;
  hiddenState: Hidden;
}

export interface WorldDefinition<State = unknown, Truth = unknown, Params = unknown, Hidden = unknown> {
  generate(context: GenerateContext<Params, Hidden>): Task<State, Truth>;
  tools: Tools<State>;
  /** The fields of `claims` in `finish`. */
  claims?: Shape;
  /** Changes the world as a later phase opens. `report` ended the phase before it. */
  onPhase?(context: ToolContext<State> & { truth: Truth; report: Report }): void;
  verify(context: VerifyContext<State, Truth, Params, Hidden>): Verdict;
  baselines: { oracle: Baseline<never> } & Record<string, Baseline<never>>;
}
