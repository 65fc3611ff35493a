import { Command } from 'commander';
import { sandboxRequirements, type Requirement } from '../runtime/index.ts';

const HELP = `
Work packs need only Node.js; terminal packs need the rest. It exits 1 when something is missing.

Example:
  gatewright doctor --json`;

function describe(checks: Requirement[]): string {
  const lines = checks.map(({ name, ok, detail }) => `${ok ? 'ok     ' : 'MISSING'}  ${name.padEnd(10)}  ${detail}`);
  const missing = checks.find(({ ok }) => !ok);
  const conclusion = missing
    ? `Work packs can run here, and terminal packs cannot. To fix it:\n  ${missing.fix}`
    : 'Every pack can run here.';
  return [...lines, '', conclusion].join('\n');
}

export const doctorCommand = new Command('doctor')
  .description('Say what this machine lacks to run every pack, and how to install it. Installs nothing.')
  .option('--json', 'print the result as JSON')
  .addHelpText('after', HELP)
  .action(async ({ json }: { json?: boolean }) => {
    const checks = await sandboxRequirements();
    const ok = checks.every((check) => check.ok);
    console.log(json ? JSON.stringify({ ok, checks }, null, 2) : describe(checks));
    if (!ok) process.exitCode = 1;
  });
