import { Command, CommanderError } from 'commander';
import { InputError } from '../contracts/index.ts';
import { adminCommand, initCommand } from './admin.ts';
import { apiCommand, serveCommand, workerCommand } from './serve.ts';
import { doctorCommand } from './doctor.ts';
import { packCommand } from './pack.ts';
import { statsCommand } from './stats.ts';
import { verifyCommand } from './verify.ts';

const program = new Command('gatewright')
  .description('Run agents in simulated workplaces, and get scores with a reason for every lost point.')
  .exitOverride();

for (const command of [
  serveCommand,
  apiCommand,
  workerCommand,
  initCommand,
  adminCommand,
  doctorCommand,
  packCommand,
  verifyCommand,
  statsCommand,
])
  program.addCommand(command.copyInheritedSettings(program));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) console.error(`gatewright: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
}
