import { isImported, worldKindOf } from '../contracts/index.ts';
import type { EpisodeEvent, Fault, Receipt, Task, WorkspaceChange } from '../contracts/index.ts';
import type { Episode } from '../platform/database.ts';
import type { Claim } from '../runs/index.ts';
import type { PlayablePack, Runtime } from '../runtime/index.ts';
import type { Attempt } from './attempt.ts';
import { unscored, type Outcome, type Player } from './lifecycle.ts';

type Original = Pick<Episode, 'ordinal' | 'versionId' | 'receipt' | 'workspace'>;

function loadOriginals({ tenant, episodes }: Claim): Promise<Original[]> {
  const places = episodes.map(({ playedIn, ordinal }) => ({ runId: playedIn ?? '', ordinal }));
  const select = { ordinal: true, versionId: true, receipt: true, workspace: true };
  return tenant.db((tx) => tx.episode.findMany({ where: { OR: places }, select }));
}

/** What a task gives the agent, apart from the manifest's own words, which a new version may put better. */
async function factsOf(runtime: Runtime, pack: PlayablePack, task: Task, events?: EpisodeEvent[]): Promise<string> {
  const { instruction, filesDigest } = await runtime.briefing(pack, task, events);
  return `${instruction.replace(pack.manifest.instruction.trim(), '').trim()} ${filesDigest}`;
}

async function givesSameTask({ worker, pack, events, episode }: Attempt, playedVersionId: string): Promise<boolean> {
  if (playedVersionId === pack.id) return true;
  // A hosted world compares its task with the recorded one as it replays, and waits out a restart as it does.
  if (worldKindOf(pack.manifest).isHosted && events[0]?.brief !== undefined) return true;
  const task = { level: episode.level, seed: episode.seed };
  const before = await factsOf(worker.runtime, await worker.pack(playedVersionId), task, events);
  return before === (await factsOf(worker.runtime, pack, task));
}

/** A new version can mend its own verifier, and so a hosted world that failed only when it was asked to judge. */
function mayBeMended({ cause }: Pick<Fault, 'cause'>, events: EpisodeEvent[]): boolean {
  if (cause !== 'world') return cause === 'verifier';
  const last = events.at(-1);
  if (!last) return false;
  const wasCutShort = last.type === 'call' ? last.intervention === 'failed' : last.reason === 'time_limit';
  return !wasCutShort;
}

const diverged = (message: string): Outcome => unscored({ cause: 'diverged', message });

async function judgeAgain(attempt: Attempt, original: Original | undefined, signal: AbortSignal): Promise<Outcome> {
  const { worker, run, pack, events } = attempt;
  const { ordinal, level, seed } = attempt.episode;
  if (!original?.receipt) throw new Error(`Episode ${ordinal} of ${run.id} has no result to regrade.`);
  const { verdict, stateHash, uncertainty } = (JSON.parse(original.receipt) as Receipt).payload;
  const earlierFault = verdict ? null : uncertainty;
  if (earlierFault && !mayBeMended(earlierFault, events)) return unscored(earlierFault);
  // Only the judge is new here. An import has no verifier, and a hosted world's server may be gone by now.
  const isSameHostedVersion = worldKindOf(pack.manifest).isHosted && original.versionId === pack.id;
  const keepsVerdict = isImported(pack.manifest) || (isSameHostedVersion && run.judging !== null);
  if (verdict && keepsVerdict) return { judgement: { verdict, stateHash: stateHash ?? '' } };
  if (!(await givesSameTask(attempt, original.versionId))) {
    return diverged('Before step 0, this version gives the seed another task.');
  }

  const workspace = original.workspace as WorkspaceChange[] | null;
  const judgement = await worker.runtime.rejudge(pack, { level, seed, events, workspace }, { signal });
  if (judgement) return { judgement };
  if (earlierFault) return unscored(earlierFault);
  return diverged(`Step ${events.length - 1} ended the episode, and on this version it does not.`);
}

/** Takes an episode's calls from the run that it was played in. */
export function regradePlayer(claim: Claim, signal: AbortSignal): Player {
  let originals: Promise<Original[]> | undefined;
  return async (attempt) => {
    originals ??= loadOriginals(claim);
    const original = (await originals).find(({ ordinal }) => ordinal === attempt.episode.ordinal);
    return judgeAgain(attempt, original, signal);
  };
}
