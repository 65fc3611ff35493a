import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim } from '../client/index.ts';
import { InputError } from '../contracts/index.ts';
import type { Connection } from './connection.ts';

// EX_TEMPFAIL in sysexits.h.
const PROVIDER_FAULT = 75;
// The shell's codes for a command that it cannot run or cannot find.
const NOT_STARTED = [126, 127];
const OUR_SECRETS = ['GATEWRIGHT_API_KEY', 'GATEWRIGHT_SECRET'];

/** Gives the exit code, or null when the command was ended by a signal. */
async function runCommand(command: string, claim: Claim, stopping: AbortSignal): Promise<number | null> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUR_SECRETS.includes(name))),
    GATEWRIGHT_INSTRUCTION: claim.instruction,
    GATEWRIGHT_MCP_URL: claim.mcpUrl,
    GATEWRIGHT_EPISODE_TOKEN: claim.token,
  };
  // In a process group of its own, so that whatever it starts ends with it. Standard output is kept for the report.
  const child = spawn(command, { env, shell: true, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  child.stdout.on('data', (chunk: Buffer) => process.stderr.write(chunk));
  const endGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing was left of it.
    }
  };
  const timeLimit = setTimeout(endGroup, claim.episode.environmentVersion.timeLimitSeconds * 1000);
  stopping.addEventListener('abort', endGroup);
  try {
    return ((await once(child, 'exit')) as [number | null])[0];
  } finally {
    clearTimeout(timeLimit);
    stopping.removeEventListener('abort', endGroup);
    endGroup();
  }
}

/** Starts the user's command for each episode of an EXTERNAL run, until `stopping`. Gives how many of them failed. */
export async function playWithCommand(
  { client, transport }: Connection,
  runId: string,
  { command, concurrency }: { command: string; concurrency: number },
  stopping: AbortSignal,
): Promise<number> {
  let failed = 0;
  async function playInTurn(): Promise<void> {
    while (!stopping.aborted) {
      const claim = await transport.persist(() => client.claimEpisode(runId));
      if (stopping.aborted) return;
      if (!claim) {
        await sleep(500, null, { signal: stopping }).catch(() => {});
        continue;
      }
      const code = await runCommand(command, claim, stopping);
      if (code !== null && NOT_STARTED.includes(code)) {
        throw new InputError(`The shell could not start \`${command}\` (exit ${code}).`);
      }
      if (code && code !== PROVIDER_FAULT) failed++;
      const fault = code === PROVIDER_FAULT ? `The agent's command exited with ${PROVIDER_FAULT}.` : undefined;
      if (!stopping.aborted) await client.endEpisode(claim.episode.id, fault);
    }
  }
  await Promise.all(Array.from({ length: concurrency }, playInTurn));
  return failed;
}
