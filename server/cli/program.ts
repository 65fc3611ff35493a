import { Command } from 'commander';
import { packageVersion } from '../platform/paths.ts';
import { mcpCommand } from './mcp.ts';
import { packCommand } from './pack/pack.ts';
import { watchRepeatedFlags } from './repeated-flags.ts';
import { compareCommand } from './results/compare.ts';
import { episodesCommand } from './results/episodes.ts';
import { exportCommand } from './results/export.ts';
import { importCommand } from './results/import.ts';
import { leaderboardCommand } from './results/leaderboard.ts';
import { reportCommand } from './results/report.ts';
import { reviewCommand } from './results/review.ts';
import { statsCommand } from './results/stats.ts';
import { verifyCommand } from './results/verify.ts';
import { regradeCommand } from './run/regrade.ts';
import { retryCommand } from './run/retry.ts';
import { runCommand } from './run/run.ts';
import { suiteCommand } from './run/suite.ts';
import { adminCommand, initCommand } from './servers/admin.ts';
import { doctorCommand } from './servers/doctor.ts';
import { apiCommand, serveCommand, workerCommand } from './servers/serve.ts';
import { example } from './terminal.ts';

/** Each command under what a person wants to do, with a summary that fits one line. */
const GROUPS: Record<string, [Command, string][]> = {
  'Score an agent:': [
    [runCommand, 'Play one agent, and print its report'],
    [suiteCommand, 'Play several agents on the same tasks, and rank them'],
    [retryCommand, 'Play what a run left without a score'],
    [regradeCommand, "Score a run's stored calls again, by another version or rubric"],
    [mcpCommand, "Serve an episode's tools over stdio, inside `run --exec`"],
  ],
  'Study results:': [
    [reportCommand, 'Print pass rates and means, and check floors'],
    [compareCommand, 'Say whether one run is better or worse than another'],
    [leaderboardCommand, 'Rank agents on the tasks that they share'],
    [episodesCommand, 'Search episodes by tool, phrase or cause'],
    [reviewCommand, 'Add a note or a corrected total to an episode'],
  ],
  'Work with result files:': [
    [exportCommand, 'Write out episodes, for analysis, fine-tuning or `verify`'],
    [verifyCommand, "Check an exported episode's signature and score"],
    [importCommand, 'Store Inspect, Harbor or tau2 results as runs'],
    [statsCommand, "Give the mean, pass@k and pass^k of any harness's results"],
  ],
  'Write a world:': [[packCommand, 'Start, try, check and publish a pack']],
  'Run the service:': [
    [serveCommand, 'Run all of it in one process'],
    [apiCommand, "Run a deployment's api and dashboard"],
    [workerCommand, "Run one of a deployment's workers"],
    [initCommand, 'Create an owner, an organization and a project'],
    [adminCommand, 'Look after the database, keys and accounts'],
    [doctorCommand, 'Say what this machine, or a model, lacks'],
  ],
};

export const program = new Command('gatewright')
  .description('Score agents in simulated workplaces, with a reason for every lost point.')
  .version(packageVersion)
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText('after', example('gatewright run --pack night-shift-cover --baseline sloppy --seeds 20'))
  .exitOverride();

for (const [heading, commands] of Object.entries(GROUPS)) {
  for (const [command, summary] of commands) {
    program.addCommand(command.summary(summary).helpGroup(heading).copyInheritedSettings(program));
  }
}
program.commandsGroup('Learn more:').helpCommand('help [command]', "Give a command's options and examples");
watchRepeatedFlags(program);
