import { requireRole, type TenantContext } from '../accounts/index.ts';
import { loadBuiltPack } from '../catalog/index.ts';
import { receiptOf, SELF_REPORTED, type EpisodeExport, type ExportWithoutSteps } from '../contracts/index.ts';
import { CHUNK_BYTES } from '../platform/paging.ts';
import type { Tenant } from '../platform/platform.ts';
import { overLimit, Refusal } from '../platform/refusal.ts';
import {
  currentRetention,
  isScripted,
  largestEpisodeBytes,
  loadEpisodes,
  loadTurns,
  loadWorkspace,
  requireSteps,
  rubricOf,
  streamTurns,
  withStepIndexes,
  type Episode,
  type Run,
  type StoredTurn,
} from '../runs/index.ts';
import { atifTrajectory } from './atif.ts';
import { episodeRanges } from './episode-pages.ts';
import { jsonPieces } from './json-pieces.ts';

/** Makes one list out of all of an episode's turns, which may be in memory or not. */
type FromTurns = <Item>(pick: (turn: StoredTurn) => readonly Item[]) => Item[] | AsyncIterable<Item>;

/** Each list reads the turns again as it is written, so an episode of any length takes the same memory. */
const fromStoredTurns = (tenant: Tenant, episode: Episode): FromTurns =>
  async function* (pick) {
    for await (const turn of streamTurns(tenant, episode)) yield* pick(turn);
  };

/** Steps are marked as dropped before any is deleted, so an export is whole if its run has no mark at the end. */
export async function* unlessStepsAreDropped(
  tenant: Tenant,
  run: Run,
  pieces: AsyncIterable<string>,
): AsyncGenerator<string> {
  yield* pieces;
  if (run.stepsDroppedAt) return;
  requireSteps(await tenant.db((tx) => currentRetention(tx, run.id)), 'this export may lack some');
}

function playRecord({ stepsDroppedAt }: Run, fromTurns: FromTurns): object {
  if (stepsDroppedAt) return { steps: null, transcript: null, stepsDroppedAt: stepsDroppedAt.toISOString() };
  return {
    steps: fromTurns(({ steps, actor }) => steps.map((step) => ({ ...step, actor: actor ?? null }))),
    transcript: fromTurns(({ messages }) => messages ?? []),
  };
}

async function fromLoadedTurns(tenant: Tenant, episode: Episode): Promise<FromTurns> {
  const turns = withStepIndexes((await tenant.db((tx) => loadTurns(tx, [episode]))).flat());
  return (pick) => turns.flatMap(pick);
}

function episodeRecord(episode: Episode, fromTurns: FromTurns): object {
  const { id, runId, run, version, level, seed, trial, status, receipt, inputTokens, outputTokens, costUsd } = episode;
  return {
    id,
    runId,
    agentLabel: run.agentLabel,
    scripted: isScripted(run),
    family: version.manifest.family,
    pack: version.key,
    version: version.version,
    level,
    seed,
    ...(episode.taskName !== null && { taskName: episode.taskName }),
    trial,
    status,
    total: receipt?.payload.total ?? null,
    usage: { inputTokens, outputTokens, costUsd },
    selfReported: episode.caveats.includes(SELF_REPORTED),
    ...playRecord(run, fromTurns),
    receipt: receiptOf(receipt),
  };
}

async function linesOf(
  tenant: Tenant,
  episodes: Episode[],
  record: (episode: Episode, turns: StoredTurn[]) => object,
): Promise<string> {
  const turns = await tenant.db((tx) => loadTurns(tx, episodes));
  return episodes
    .map((episode, index) => `${JSON.stringify(record(episode, withStepIndexes(turns[index] ?? [])))}\n`)
    .join('');
}

export async function* jsonLines(tenant: Tenant, run: Run): AsyncGenerator<string> {
  for await (const { ordinal, bytes } of episodeRanges(tenant, run, run.parts, 'with turns')) {
    const episodes = await tenant.db((tx) => loadEpisodes(tx, run, { ordinal }));
    const fitsInMemory = bytes <= tenant.platform.config.limits.replyBytes;
    if (fitsInMemory && bytes <= CHUNK_BYTES) {
      yield await linesOf(tenant, episodes, (episode, turns) => episodeRecord(episode, (pick) => turns.flatMap(pick)));
      continue;
    }
    for (const episode of episodes) {
      const fromTurns = fitsInMemory ? await fromLoadedTurns(tenant, episode) : fromStoredTurns(tenant, episode);
      yield* jsonPieces(episodeRecord(episode, fromTurns));
      yield '\n';
    }
  }
}

/** For a format whose line is made from a whole episode: a run with too large a one is refused before anything is sent. */
export async function refuseLargeEpisodes(tenant: Tenant, run: Run, format: string): Promise<void> {
  const { limits } = tenant.platform.config;
  const largest = await tenant.db((tx) => largestEpisodeBytes(tx, run.id));
  if (largest > limits.replyBytes) {
    const what = `An episode has ${largest.toLocaleString('en')} bytes, too many for ${format}. The format jsonl takes any size`;
    throw overLimit(what, limits, 'replyBytes');
  }
}

export async function atifLines(tenant: Tenant, run: Run): Promise<AsyncIterable<string>> {
  await refuseLargeEpisodes(tenant, run, 'ATIF');
  async function* lines(): AsyncGenerator<string> {
    for await (const { ordinal } of episodeRanges(tenant, run, run.parts, 'with turns')) {
      const episodes = await tenant.db((tx) => loadEpisodes(tx, run, { ordinal }));
      yield await linesOf(tenant, episodes, atifTrajectory);
    }
  }
  return lines();
}

/** All that `gatewright verify` needs. It holds the pack's source and hidden state, which a viewer may not read. */
export async function exportEpisode(ctx: TenantContext, episode: Episode): Promise<AsyncIterable<string>> {
  requireRole(ctx, 'ANALYST');
  const { receipt, run, version } = episode;
  if (!receipt)
    throw new Refusal('NOT_FINISHED', `This episode is ${episode.status.toLowerCase()}, and has no receipt.`);
  if (!receiptOf(receipt)) throw new Refusal('INVALID_INPUT', 'This episode was imported, and has no receipt.');
  const { schemaVersion } = receipt.payload;
  const pack = await ctx.db((tx) => loadBuiltPack(tx, version.id));
  const rubric = rubricOf(run, version.manifest) ?? undefined;
  if (run.stepsDroppedAt) {
    const stepsDroppedAt = run.stepsDroppedAt.toISOString();
    const exported: Record<keyof ExportWithoutSteps, unknown> = {
      schemaVersion,
      stepsDroppedAt,
      receipt,
      pack,
      rubric,
    };
    return jsonPieces(exported);
  }

  const fromTurns = fromStoredTurns(ctx, episode);
  const exported: Record<keyof (EpisodeExport & { schemaVersion: 2 }), unknown> = {
    schemaVersion,
    receipt,
    pack,
    steps: fromTurns(({ steps }) => steps),
    // With no verdict, the receipt has no hash that could vouch for a workspace.
    workspace: receipt.payload.verdict ? await loadWorkspace(ctx, episode) : null,
    events: schemaVersion === 1 ? undefined : fromTurns(({ events }) => events),
    rubric,
  };
  return unlessStepsAreDropped(ctx, run, jsonPieces(exported));
}
