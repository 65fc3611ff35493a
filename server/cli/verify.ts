import { Command } from 'commander';
import { EpisodeExportSchema, KeySetSchema, parseInput } from '../contracts/index.ts';
import { createRuntime, readJson, verifyExport } from '../runtime/index.ts';

const HELP = `
Get the keys from someone you trust, never with the file. A server publishes its own at /.well-known/jwks.json.
Exits with 1 when a check fails.

Example:
  gatewright verify episode.json --keys jwks.json`;

export const verifyCommand = new Command('verify')
  .description("Check an exported episode's signature, replay its steps and compute its total again. Needs no server.")
  .argument('<file>', 'an episode from `gatewright export --episode`')
  .requiredOption('--keys <file>', 'the public keys to trust, as a JSON Web Key Set')
  .option('--json', 'print the result as JSON')
  .addHelpText('after', HELP)
  .action(async (file: string, options: { keys: string; json?: boolean }) => {
    const exported = parseInput(EpisodeExportSchema, await readJson(file), file);
    const { keys } = parseInput(KeySetSchema, await readJson(options.keys), options.keys);
    const runtime = createRuntime({ threads: 1 });
    const checks = await verifyExport(runtime, exported, keys).finally(() => runtime.close());

    const verified = checks.every(({ status }) => status !== 'failed');
    const lines = checks.map(({ name, status, detail }) => `${status.padEnd(8)} ${name.padEnd(10)} ${detail}`);
    const text = [...lines, '', verified ? 'Verified.' : 'Not verified.'].join('\n');
    console.log(options.json ? JSON.stringify({ verified, checks }, null, 2) : text);
    if (!verified) process.exitCode = 1;
  });
