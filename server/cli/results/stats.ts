import { stat } from 'node:fs/promises';
import { Command } from 'commander';
import { InputError } from '../../contracts/index.ts';
import type { Results } from '../../readers/index.ts';
import { summarizeTrials, type TrialSummary } from '../../scoring/index.ts';
import { fixed, percent, rateWithInterval, table } from '../format.ts';
import { readOtherResults, remarksOn, withChoiceOptions, type ChoiceOptions } from './other-results.ts';
import { printResult } from '../output.ts';
import { readResultsFile } from './results-file.ts';

const HELP = `
A reward is from -1 to 1, and a trial passes with 1. An empty reward is an unscored trial.
It also reads all that \`gatewright import\` does. Several runs are described one by one, and in JSON as a list.

Examples:
  gatewright stats results.csv
  gatewright stats logs/ --score match`;

function describe(summary: TrialSummary): string {
  const { tasks, scored, unscored, meanBounds, tiedTasks, reliabilityCurve } = summary;
  const lines = [
    `Tasks           ${tasks}`,
    `Trials          ${scored} scored, ${unscored} unscored`,
    `Mean reward     ${fixed(summary.meanReward)}`,
    unscored > 0 && `With unscored   ${fixed(meanBounds.low)} to ${fixed(meanBounds.high)}`,
    `Standard error  ${fixed(summary.standardError, 4)}`,
    `Pass rate       ${rateWithInterval(summary.passRate)}, with its 95% interval`,
    tiedTasks.outOf > 0 && `Tied tasks      ${percent(tiedTasks.value)} (${tiedTasks.count} of ${tiedTasks.outOf})`,
  ];
  const curve = reliabilityCurve.map((row) => [row.k, fixed(row.passAtK), fixed(row.passHatK), row.tasks]);
  return [...lines, curve.length > 0 && table(['k', 'pass@k', 'pass^k', 'Tasks'], curve)].filter(Boolean).join('\n');
}

/** Null for a file that no other tool wrote, which should then be a table. */
async function readRuns(path: string, options: ChoiceOptions): Promise<Results[] | null> {
  // A pipe can be read only once, so it is taken for a table.
  const entry = await stat(path).catch(() => null);
  if (entry && !entry.isFile() && !entry.isDirectory()) return null;
  const { NoResults } = await import('../../readers/index.ts');
  try {
    return await readOtherResults(path, options);
  } catch (error) {
    if (error instanceof NoResults && !entry?.isDirectory()) return null;
    throw error;
  }
}

const summaryOf = ({ run }: Results): TrialSummary => summarizeTrials(run.episodes);

async function printStats(path: string, options: ChoiceOptions & { json?: boolean }): Promise<void> {
  const print = (summary: TrialSummary): void =>
    console.log(options.json ? JSON.stringify(summary, null, 2) : describe(summary));
  const runs = await readRuns(path, options);
  if (!runs) {
    if (options.score || options.range) throw new InputError('--score and --range do not apply to a table of rewards.');
    return print(summarizeTrials(await readResultsFile(path)));
  }
  for (const note of runs.flatMap(remarksOn)) console.error(note);
  const [only] = runs;
  if (only && runs.length === 1) return print(summaryOf(only));
  printResult(
    options,
    runs.map((each) => ({
      path: each.path,
      agent: each.run.agent,
      benchmark: each.run.benchmark.name,
      ...summaryOf(each),
    })),
    runs.flatMap((each) => [
      { heading: `${each.path}: ${each.run.agent} on ${each.run.benchmark.name}` },
      { lines: describe(summaryOf(each)).split('\n') },
    ]),
  );
}

export const statsCommand = withChoiceOptions(new Command('stats'))
  .description("Give the mean, its error, pass@k and pass^k of any harness's results. Needs no server.")
  .argument(
    '<path>',
    'task_id, trial and reward, as CSV, JSON Lines or a JSON list; or Inspect, Harbor or tau2 results',
  )
  .option('--json', 'print the result as JSON')
  .addHelpText('after', HELP)
  .action(printStats);
