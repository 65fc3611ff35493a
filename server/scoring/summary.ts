import { meanOverTasks, rateOverTasks, reliabilityCurve, sumOf, type Rate, type Reliability } from './statistics.ts';

// tau-bench's own tolerance, so that its published figures come out the same.
const LEAST_PASSING_REWARD = 1 - 1e-6;

/** One trial from any harness. The reward is from -1 to 1, or null when the trial is unscored. */
export interface TrialResult {
  task: string;
  reward: number | null;
}

export interface TrialSummary {
  /** The tasks with a scored trial, which the mean is over. */
  tasks: number;
  scored: number;
  unscored: number;
  meanReward: number | null;
  standardError: number | null;
  /** The mean if every unscored trial had scored 0 (or the lowest reward seen, if less), or 1. */
  meanBounds: { low: number | null; high: number | null };
  passRate: Rate;
  /** Of the tasks with two or more scored trials, those whose rewards are all equal. */
  tiedTasks: Rate;
  reliabilityCurve: Reliability[];
}

/** The statistics of a family report, for results that have only a reward. A trial passes with a reward of 1. */
export function summarizeTrials(results: TrialResult[]): TrialSummary {
  const byTask = new Map<string, { rewards: number[]; unscored: number }>();
  let least = 0;
  for (const { task, reward } of results) {
    const trials = byTask.get(task) ?? { rewards: [], unscored: 0 };
    byTask.set(task, trials);
    if (reward === null) trials.unscored++;
    else trials.rewards.push(reward);
    least = Math.min(least, reward ?? 0);
  }

  const tasks = [...byTask.values()];
  const meanWith = (filler?: number): ReturnType<typeof meanOverTasks> =>
    meanOverTasks(
      tasks.flatMap(({ rewards, unscored }) => {
        const filled = filler === undefined ? 0 : unscored;
        const sum = sumOf(rewards, (reward) => reward) + filled * (filler ?? 0);
        return rewards.length + filled === 0 ? [] : { value: sum / (rewards.length + filled), copies: 1 };
      }),
    );
  const passes = tasks.map(({ rewards }) => ({
    count: rewards.filter((reward) => reward >= LEAST_PASSING_REWARD).length,
    outOf: rewards.length,
    copies: 1,
  }));
  const ties = tasks
    .filter(({ rewards }) => rewards.length > 1)
    .map(({ rewards }) => ({ count: Number(new Set(rewards).size === 1), outOf: 1, copies: 1 }));
  const mean = meanWith();

  return {
    tasks: mean.tasks,
    scored: sumOf(tasks, ({ rewards }) => rewards.length),
    unscored: sumOf(tasks, ({ unscored }) => unscored),
    meanReward: mean.mean,
    standardError: mean.standardError,
    meanBounds: { low: meanWith(least).mean, high: meanWith(1).mean },
    passRate: rateOverTasks(passes),
    tiedTasks: rateOverTasks(ties),
    reliabilityCurve: reliabilityCurve(passes),
  };
}
