import * as z from 'zod';
import { parseInput, type Usage } from '../contracts/index.ts';
import { readTrajectory, type Trajectory } from './atif.ts';
import { folderOf, readJson, type Folder } from './folder.ts';
import { AmountSchema, byName, listOf, shortened, sumUsage, TimeSchema, timing } from './found.ts';
import type { FoundEpisode, FoundRun, FoundScore } from './found.ts';

const OutcomeSchema = z.object({
  agent_result: z
    .object({ n_input_tokens: AmountSchema, n_output_tokens: AmountSchema, cost_usd: AmountSchema })
    .nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number().nullable()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string(), exception_message: z.string() }).nullish(),
});
type Outcome = z.infer<typeof OutcomeSchema>;

const TrialSchema = OutcomeSchema.extend({
  id: z.string(),
  task_name: z.string(),
  task_checksum: z.string(),
  source: z.string().nullish(),
  config: z.object({ job_id: z.string().nullish(), agent: z.object({ model_name: z.string().nullish() }).nullish() }),
  agent_info: z.object({ name: z.string(), model_info: z.object({ name: z.string() }).nullish() }),
  started_at: TimeSchema,
  finished_at: TimeSchema,
  reward_valid: z.boolean().default(true),
  step_results: listOf(OutcomeSchema.extend({ step_name: z.string() })),
});
type Trial = z.infer<typeof TrialSchema>;

const JobSchema = z.object({ id: z.string(), n_total_trials: z.int() });

const WITHOUT_ITS_JOB =
  "Of several imports from one Harbor job, a project's report counts only the largest. Import the job's folder to count every trial.";

export const isHarborJob = (json: object): boolean => 'n_total_trials' in json;
export const isHarborTrial = (json: object): boolean => 'trial_name' in json && 'agent_info' in json;

/** Without a reward of its own, a trial of several steps has their mean, in which a missing key is 0, as in Harbor. */
function scoresOf({ verifier_result, step_results }: Trial): Map<string, FoundScore> {
  const verified = verifier_result ? [verifier_result] : step_results.flatMap((step) => step.verifier_result ?? []);
  const all = verified.map(({ rewards }) => new Map(Object.entries(rewards ?? {})));
  const scores = new Map<string, FoundScore>();
  for (const name of new Set(all.flatMap((rewards) => [...rewards.keys()]))) {
    const values = all.map((rewards) => rewards.get(name));
    const value = values.includes(null)
      ? null
      : values.reduce<number>((sum, each) => sum + (each ?? 0), 0) / all.length;
    scores.set(name, { value, reasons: [`The verifier gave "${name}" as ${value ?? 'no number'}.`] });
  }
  return scores;
}

function usageOf({ agent_result: used }: Outcome): Usage | undefined {
  return used
    ? { inputTokens: used.n_input_tokens, outputTokens: used.n_output_tokens, costUsd: used.cost_usd }
    : undefined;
}

/** The paths that a trial stores go stale when its job is moved, so its files are found from its own. */
async function trajectoriesOf(trial: Trial, path: string, folder: Folder): Promise<Trajectory[]> {
  const ofSteps = trial.step_results.map(({ step_name }) => `steps/${step_name}/`);
  const trajectories: Trajectory[] = [];
  for (const step of ['', ...ofSteps.filter((name) => !name.split(/[/\\]/).includes('..'))]) {
    const file = `${folderOf(path)}${step}agent/trajectory.json`;
    const json = await readJson(folder, file);
    if (json !== undefined) trajectories.push(await readTrajectory(json, file, folder));
  }
  return trajectories;
}

function episodeOf(trial: Trial, trajectories: Trajectory[]): FoundEpisode {
  const exception = [trial, ...trial.step_results].find((each) => each.exception_info)?.exception_info;
  const stated = sumUsage((trial.agent_result ? [trial] : trial.step_results).map(usageOf));
  return {
    task: trial.task_name,
    taskContent: trial.task_checksum,
    // Harbor says for each exception whether a reward stands in spite of it, as after the agent's own timeout.
    scores: trial.reward_valid ? scoresOf(trial) : new Map<string, FoundScore>(),
    error: exception ? shortened(`${exception.exception_type}: ${exception.exception_message}`) : null,
    ...timing(trial.started_at, trial.finished_at),
    usage: stated.inputTokens === null ? sumUsage(trajectories.map(({ usage }) => usage)) : stated,
    messages: trajectories.flatMap(({ messages }) => messages),
  };
}

/** A trial, as a run of its own. */
export async function readHarborTrial(json: object, path: string, folder: Folder): Promise<FoundRun> {
  const trial = parseInput(TrialSchema, json, path);
  const { name, model_info } = trial.agent_info;
  return {
    path,
    tool: 'harbor',
    sourceId: trial.config.job_id ?? trial.id,
    agent: [name, model_info?.name ?? trial.config.agent?.model_name].filter(Boolean).join(' '),
    baseline: name === 'oracle' || name === 'nop' ? name : undefined,
    benchmark: { name: trial.source ?? 'adhoc' },
    episodes: [episodeOf(trial, await trajectoriesOf(trial, path, folder))],
    notes: [],
  };
}

/** The trials of one folder, as one run for each agent and dataset. `job` is the folder's own result, if it has one. */
export function joinTrials(trials: FoundRun[], path: string, job?: object): FoundRun[] {
  const whole = job && parseInput(JobSchema, job, path);
  const meant = whole?.n_total_trials ?? trials.length;
  const stopReason =
    meant > trials.length ? `Harbor's job has results for ${trials.length} of its ${meant} trials.` : undefined;
  const runs = new Map<string, FoundRun>();
  for (const trial of trials) {
    const key = JSON.stringify([trial.agent, trial.benchmark.name]);
    const run = runs.get(key) ?? {
      ...trial,
      path,
      sourceId: whole?.id ?? trial.sourceId,
      stopReason,
      episodes: [],
      notes: [],
    };
    run.episodes.push(...trial.episodes);
    runs.set(key, run);
  }
  for (const run of runs.values()) {
    const { episodes, notes } = run;
    // The job does not say whose trials it lacks, so each of its runs gets a share of them, and none reads as complete.
    if (stopReason) run.planned = Math.ceil((episodes.length * meant) / trials.length);
    if (!whole) notes.push(WITHOUT_ITS_JOB);
    episodes.sort((a, b) => byName(a.task, b.task) || byName(a.startedAt ?? '', b.startedAt ?? ''));
    if (episodes.some(({ scores }) => scores.size === 0)) {
      notes.push("Harbor's own mean counts a trial without a reward as 0. Here it is unscored.");
    }
  }
  return [...runs.values()];
}
