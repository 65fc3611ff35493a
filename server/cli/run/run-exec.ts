import * as z from 'zod';
import type { Claim, Client } from '../../client/index.ts';
import { InputError } from '../../contracts/index.ts';
import type { Prices } from '../../runtime/index.ts';
import type { Connection } from '../connection.ts';
import { CallLog } from '../outside/call-log.ts';
import { runCommand } from '../outside/command.ts';
import { startRecorder } from '../outside/recorder.ts';
import { hiding, secretsIn } from '../outside/secrets.ts';
import type { Player, RunEnd } from './run-outside.ts';

// EX_TEMPFAIL in sysexits.h.
const PROVIDER_FAULT = 75;
// The shell's codes for a command that it cannot run or cannot find.
const NOT_STARTED = [126, 127];
const OUR_SECRETS = ['GATEWRIGHT_API_KEY', 'GATEWRIGHT_SECRET', 'GATEWRIGHT_OLD_SECRET'];
/** Many agents make one more model call after `finish`, which in the last episode is after the run's end. */
const GRACE_MS = 10_000;
const TICK_MS = 100;
const OVERTIME_POLL_MS = 1000;

export interface CommandAgent {
  command: string;
  /** The provider in front of which a recorder stands. */
  provider: URL | undefined;
  prices: Prices;
}

function environmentFor(claim: Claim): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUR_SECRETS.includes(name))),
    GATEWRIGHT_INSTRUCTION: claim.instruction,
    GATEWRIGHT_MCP_URL: claim.mcpUrl,
    GATEWRIGHT_EPISODE_TOKEN: claim.token,
  };
}

const ProgressSchema = z.object({ episode: z.object({ status: z.string(), stepCount: z.number() }) });

async function progressOf(client: Client, { episode: { id } }: Claim): Promise<{ status: string; stepCount: number }> {
  const document = 'query ($id: ID!) { episode(id: $id) { status stepCount } }';
  return ProgressSchema.parse(await client.query(document, { id })).episode;
}

/**
 * The server gives back the time of its own outages, and of a model that plays the user. So once a command has taken a
 * step, the server's deadline decides.
 */
async function hasExtraTime(client: Client, claim: Claim): Promise<boolean> {
  try {
    const { status, stepCount } = await progressOf(client, claim);
    return status === 'RUNNING' && stepCount > 0;
  } catch {
    // The server is away. If it stays away, following the run fails, which ends the command.
    return true;
  }
}

/** Gives a signal that aborts when the command must be ended: its time is up, or its run is over. */
function watch(calls: CallLog, runEnd: RunEnd, mayGoOn: () => Promise<boolean>): { kill: AbortSignal; stop(): void } {
  const kill = new AbortController();
  let msSinceRunEnd = 0;
  let askAt = 0;
  const ticker = setInterval(() => {
    if (runEnd.aborted) msSinceRunEnd += TICK_MS;
    if (Math.min(msSinceRunEnd, calls.clock.idleMs) > GRACE_MS) kill.abort();
    if (calls.clock.msLeft() > 0 || performance.now() < askAt) return;
    askAt = performance.now() + OVERTIME_POLL_MS;
    void mayGoOn().then((may) => may || kill.abort());
  }, TICK_MS);
  const onRunEnd = (): void => {
    if (runEnd.reason !== 'COMPLETED') calls.forbidCalls();
    if (runEnd.reason === 'CANCELLED') kill.abort();
  };
  runEnd.addEventListener('abort', onRunEnd);
  return {
    kill: kill.signal,
    stop() {
      clearInterval(ticker);
      runEnd.removeEventListener('abort', onRunEnd);
    },
  };
}

/** Starts the user's command for each episode. */
export async function commandPlayer({ client }: Connection, agent: CommandAgent): Promise<Player> {
  const { command, provider, prices } = agent;
  const recorder = provider && (await startRecorder(provider));
  const counts = { crashed: 0, unrecorded: 0 };

  async function play(claim: Claim, runEnd: RunEnd): Promise<void> {
    const secrets = [claim.token, ...secretsIn(process.env)];
    const calls = new CallLog({ client, claim, prices, hide: hiding(secrets) });
    const admission = recorder?.admit(calls, environmentFor(claim));
    const environment = admission?.environment ?? environmentFor(claim);
    const { kill, stop } = watch(calls, runEnd, () => hasExtraTime(client, claim));
    const hide = hiding([...secrets, ...secretsIn(environment)]);
    const exit = await runCommand(command, { environment, kill, hide }).finally(stop);
    admission?.dismiss();
    await calls.close();

    if (runEnd.reason === 'CANCELLED') return;
    const episode = await calls.endEpisode({
      providerFault: exit.code === PROVIDER_FAULT ? `The agent's command exited with ${PROVIDER_FAULT}.` : undefined,
      exit,
    });
    // A script that has played can exit with these codes too, and keeps its result.
    if (NOT_STARTED.includes(exit.code) && (await progressOf(client, claim)).stepCount === 0)
      throw new InputError(`The shell could not start \`${command}\` (exit ${exit.code}).`);
    if (episode?.status !== 'SCORED') return;
    if (exit.code !== 0 && !kill.aborted) counts.crashed++;
    if (recorder && calls.count === 0) counts.unrecorded++;
  }

  function close(): void {
    recorder?.close();
    if (counts.crashed > 0)
      console.error(`The command failed in ${counts.crashed} episodes, which were scored as they stood.`);
    if (counts.unrecorded > 0) {
      const advice = "The command must take its model's address from OPENAI_BASE_URL or ANTHROPIC_BASE_URL.";
      console.error(`No model call reached the recorder in ${counts.unrecorded} episodes. ${advice}`);
    }
  }

  return { play, close };
}
