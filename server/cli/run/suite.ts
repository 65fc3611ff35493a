import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Command } from 'commander';
import type { Client, Project, Run, RunStartInput } from '../../client/index.ts';
import type { Suite } from '../../contracts/index.ts';
import { digestOf } from '../../scoring/index.ts';
import { chooseProject, pageUrl, withServer, type Connection } from '../connection.ts';
import { checkFloors } from '../results/floors.ts';
import { makeLeaderboard, withLeaderboardOptions, type LeaderboardOptions } from '../results/leaderboard.ts';
import { conclude, printResult, type Findings } from '../output.ts';
import { playerFor } from './run-agent.ts';
import { endingErrors, followAll } from './run-follow.ts';
import { estimateBlocks, estimateSuite } from './suite-estimate.ts';
import { planSuite, readSuite, type Entry } from './suite-plan.ts';
import { example } from '../terminal.ts';

interface SuiteOptions extends LeaderboardOptions {
  dryRun?: boolean;
  restart?: boolean;
}

/** Names one playing of a suite. The file that holds it is there for as long as that is unfinished. */
async function playingId(file: string, restart = false): Promise<string> {
  if (existsSync(file) && !restart) {
    console.error('Going on from where this suite was interrupted. --restart would begin again.');
    return readFile(file, 'utf8');
  }
  const id = randomUUID();
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, id);
  return id;
}

function left(budget: number | undefined, spent: number): number | undefined {
  return budget === undefined ? undefined : Math.max(0, budget - spent);
}

/** A command dies with its suite. Left running, its episodes would time out and count against the agent. */
async function cancelIfOrphaned(client: Client, run: Run): Promise<Run> {
  return run.agentKind === 'EXTERNAL' && run.progress.running > 0 ? client.cancelRun(run.id) : run;
}

/** The same keys give the same runs again. One that was cancelled goes on as a retry, with what is left of its budget. */
async function startOrResume(client: Client, input: RunStartInput, playing: string): Promise<Run> {
  const first = await client.startRun({ ...input, idempotencyKey: digestOf([playing, input]) });
  let run = await cancelIfOrphaned(client, first);
  let { tokenBudget, costBudgetUsd } = input;
  while (run.status === 'CANCELLED' && run.progress.scored < run.progress.planned) {
    const { inputTokens, outputTokens, costUsd } = run.usage;
    tokenBudget = left(tokenBudget, (inputTokens ?? 0) + (outputTokens ?? 0));
    costBudgetUsd = left(costBudgetUsd, costUsd ?? 0);
    const retry = await client.retryRun({ id: run.id, tokenBudget, costBudgetUsd, idempotencyKey: `after ${run.id}` });
    run = await cancelIfOrphaned(client, retry);
  }
  return run;
}

async function playEntries(connection: Connection, entries: Entry[], playing: string): Promise<Run[]> {
  const followed = [];
  for (const { agent, input } of entries) {
    const recordModel = agent.recordModel ? new URL(agent.recordModel) : undefined;
    followed.push({
      player: await playerFor(connection, { ...agent, recordModel }),
      run: await startOrResume(connection.client, input, playing),
      concurrency: agent.concurrency,
    });
  }
  return followAll(connection, followed);
}

async function judge({ client }: Connection, runs: Run[], suite: Suite): Promise<Findings> {
  const floors = Object.entries(suite.floors).map(([metric, least]) => ({ metric, least }));
  const held = runs.filter(({ scripted }) => !scripted);
  const reports = await Promise.all(held.map(({ id }) => client.runReports(id)));
  const { failures, errors } = checkFloors(reports.flat(), floors);
  const endings = runs.flatMap((run) => endingErrors(run).map((error) => `${run.agentLabel}: ${error}`));
  return { failures, errors: [...endings, ...errors] };
}

async function play(
  connection: Connection,
  project: Project,
  file: string,
  suite: Suite,
  options: SuiteOptions,
): Promise<void> {
  const entries = await planSuite(connection, project, suite);
  if (options.dryRun) {
    const estimates = await estimateSuite(connection, project, suite);
    return printResult(options, { estimates }, estimateBlocks(estimates, suite));
  }

  const marker = join('.gatewright', 'suites', digestOf([project.id, resolve(file)]).slice(-16));
  const runs = await playEntries(connection, entries, await playingId(marker, options.restart));
  const { leaderboard, blocks } = await makeLeaderboard(
    connection,
    project,
    { runIds: runs.map(({ id }) => id) },
    options,
  );
  const findings = await judge(connection, runs, suite);
  if (runs.some(({ status }) => status === 'CANCELLED')) findings.errors.push('Run the same command again to go on.');
  else await rm(marker);

  const link = pageUrl(connection, project, `leaderboard?tag=${encodeURIComponent(suite.name)}`);
  const closing = conclude(findings, Object.keys(suite.floors).length > 0 ? 'Every floor is met.' : null);
  printResult(options, { runs, leaderboard, ...findings }, [...blocks, ...(link ? [{ link }] : []), ...closing]);
}

const HELP = `
Ctrl-C cancels the runs, and the same command goes on. Exits with 1 when a floor is missed, and with 2 when a run ends early.
${example('gatewright suite nightly.yaml --dry-run', 'gatewright suite nightly.yaml --html nightly.html')}`;

export const suiteCommand = withLeaderboardOptions(new Command('suite'))
  .description('Play several agents on the same tasks, and print their leaderboard.')
  .argument('<file>', 'a suite, in YAML or JSON')
  .option('--dry-run', 'check it, count its episodes and estimate its cost, but start nothing')
  .option('--restart', 'begin again, even if it was interrupted')
  .addHelpText('after', HELP)
  .action(async (file: string, options: SuiteOptions) => {
    const suite = await readSuite(file);
    await withServer(async (connection) =>
      play(connection, await chooseProject(connection, options.project), file, suite, options),
    );
  });
