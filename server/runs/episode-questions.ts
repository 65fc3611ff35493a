import * as z from 'zod';
import { requireRole, scope, type TenantContext } from '../accounts/index.ts';
import { cleanText, type Json, type StateChange } from '../contracts/index.ts';
import type { RequestContext } from '../platform/caller.ts';
import { ask } from '../platform/questions.ts';
import { parseFields, Refusal } from '../platform/refusal.ts';
import { getEpisode, type Episode } from './episode.service.ts';
import { getRun, type Run } from './run.service.ts';

// The api never runs a pack, so whatever needs one is put to a worker.

export type EpisodeAction =
  | { type: 'call'; episodeId: string; tool: string; arguments: Json }
  | { type: 'end'; episodeId: string; reason: 'agent_stopped' | 'time_limit'; providerFault?: string };

export type Question =
  EpisodeAction | { type: 'claim'; runId: string } | { type: 'inspect'; episodeId: string; from: number; to: number };

export interface Handover {
  episodeId: string;
  instruction: string;
  mcpUrl: string;
  token: string;
}

export interface Inspection {
  instruction: string;
  /** For each step asked about. */
  changes: StateChange[][];
}

const QUICK = { timeoutMs: 20_000 };
// Ending a terminal episode includes its hidden tests.
export const SLOW = { timeoutMs: 300_000 };

function requireExternal(ctx: TenantContext, run: Run, field: string): void {
  requireRole(ctx, 'ANALYST');
  if (run.agentKind === 'EXTERNAL') return;
  throw new Refusal(
    'INVALID_INPUT',
    `Only episodes of an EXTERNAL run are claimed and ended; this one is ${run.agentKind}.`,
    [field],
  );
}

export async function claimEpisode(
  request: RequestContext,
  runId: string,
): Promise<(Handover & { episode: Episode }) | null> {
  const ctx = scope(request, runId, 'run', 'runId');
  const run = await getRun(ctx, runId, 'runId');
  requireExternal(ctx, run, 'runId');
  const handover = run.finishedAt
    ? null
    : await ask<Handover | null>(ctx.platform, { type: 'claim', runId } satisfies Question, QUICK);
  return handover && { ...handover, episode: await getEpisode(request, handover.episodeId) };
}

export async function endEpisode(
  request: RequestContext,
  input: { id: string; providerFault?: string | null },
): Promise<Episode> {
  const episode = await getEpisode(request, input.id);
  requireExternal(scope(request, episode.id), episode.run, 'id');
  const { providerFault } = parseFields(
    z.object({ providerFault: z.string().min(1).max(2000).transform(cleanText).nullish() }),
    input,
  );
  if (episode.status !== 'RUNNING') return episode;
  const question: Question = {
    type: 'end',
    episodeId: episode.id,
    reason: 'agent_stopped',
    providerFault: providerFault ?? undefined,
  };
  await ask(request.platform, question, SLOW);
  return getEpisode(request, episode.id);
}

/** Replays an episode for its instruction, and for what the steps from `from` up to `to` changed. */
export function inspectEpisode(
  { platform }: RequestContext,
  episodeId: string,
  from: number,
  to: number,
): Promise<Inspection | null> {
  return ask(platform, { type: 'inspect', episodeId, from, to } satisfies Question, QUICK);
}
