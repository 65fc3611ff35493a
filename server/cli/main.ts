import { CommanderError } from 'commander';
import { InputError } from '../contracts/index.ts';
import { program } from './program.ts';

try {
  await program.parseAsync();
} catch (error) {
  // Node's own words for a file that cannot be read or written name the path and the cause.
  const isFileError = error instanceof Error && 'syscall' in error && 'path' in error;
  if (error instanceof InputError || isFileError) console.error(`gatewright: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
}
