import { randomUUID } from 'node:crypto';
import type { EpisodeExport, Verdict } from '../../contracts/index.ts';
import { canonicalJson, digestOf } from '../../scoring/index.ts';
import { sandboxProblem } from '../sandbox/requirements.ts';
import type { Runtime } from '../session.ts';
import { judgeWorkspace } from './verifier.ts';

/** Reasons are left out: they quote what the agent's code printed, which may hold a time or a random id. */
function resultsOf({ gates, stages, report, claims }: Verdict): string {
  const withoutReasons = [...gates, ...stages].map(({ reasons, ...result }) => result);
  return canonicalJson([withoutReasons, report, claims]);
}

/** Runs the verifier again on an exported terminal episode's workspace. The agent's commands are not run again. */
export async function rejudgeExport(
  runtime: Runtime,
  { receipt, pack, steps, workspace }: EpisodeExport,
  isSigned: boolean,
): Promise<{ status: 'passed' | 'failed' | 'skipped'; detail: string }> {
  const { seed, stateHash, verdict } = receipt.payload;
  if (!verdict) return { status: 'skipped', detail: 'The episode has no verdict to reproduce.' };
  if (!workspace || digestOf(workspace) !== stateHash) {
    return { status: 'failed', detail: 'The workspace was changed: it does not have the hash in the receipt.' };
  }
  // A sandbox shares the kernel, so it runs only code that a trusted key has vouched for.
  const obstacle = isSigned ? await sandboxProblem() : 'Its code is not run without a good signature.';
  if (obstacle) return { status: 'skipped', detail: `The workspace has the hash in the receipt. ${obstacle}` };

  const playable = { ...pack, id: `verify/${randomUUID()}` };
  const episode = { manifest: pack.manifest, seed, steps, workspace };
  const again = await judgeWorkspace((name, input) => runtime.callExport(playable, name, input), episode);
  if (!again.verdict) return { status: 'failed', detail: `The verifier failed: ${again.fault.message}` };
  return resultsOf(again.verdict) === resultsOf(verdict)
    ? {
        status: 'passed',
        detail: `On seed ${seed}, the verifier gives the stored workspace the same gates and scores.`,
      }
    : { status: 'failed', detail: 'The verifier gives the stored workspace other gates or scores than the receipt.' };
}
