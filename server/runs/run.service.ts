import { isImported } from '../contracts/index.ts';
import { audit, requireRole, visibleProjects, type TenantContext } from '../accounts/index.ts';
import { loadVersions, type Version } from '../catalog/index.ts';
import type { Prisma, Run as RunRow, RunPart, Tx } from '../platform/database.ts';
import type { Page } from '../platform/paging.ts';
import { notFound, Refusal } from '../platform/refusal.ts';
import { sumOf } from '../scoring/index.ts';
import { changeRun, runChannel } from './run-change.ts';
import { stopRun } from './run-ending.ts';
import { runsMatching, type RunFilter } from './run-filter.ts';

export interface Part extends RunPart {
  version: Version;
}

export interface Run extends Omit<RunRow, 'sealedKey' | 'sealedHeaders'> {
  parts: Part[];
}

export type Progress = Pick<RunPart, 'planned' | 'running' | 'scored' | 'unscored' | 'cancelled'>;

export function progressOf(parts: Progress[]): Progress {
  const sum = (name: keyof Progress): number => sumOf(parts, (part) => part[name]);
  return {
    planned: sum('planned'),
    running: sum('running'),
    scored: sum('scored'),
    unscored: sum('unscored'),
    cancelled: sum('cancelled'),
  };
}

export function isScripted({ baseline }: Pick<Run, 'baseline'>): boolean {
  return baseline !== null;
}

export function isImportedRun({ parts }: Pick<Run, 'parts'>): boolean {
  return parts.some(({ version }) => isImported(version.manifest));
}

/** A run, its regrades and its retries have the same first run. */
export function firstRunOf({ id, firstRunId }: Pick<Run, 'id' | 'firstRunId'>): string {
  return firstRunId ?? id;
}

/** Each version once, although it has a part for each level. */
export function versionsOf(parts: Part[]): Version[] {
  return [...new Map(parts.map(({ version }) => [version.id, version])).values()];
}

export function partOf(run: Run, { versionId, level }: Pick<Part, 'versionId' | 'level'>): Part {
  const part = run.parts.find((each) => each.versionId === versionId && each.level === level);
  if (!part) throw new Error(`The run ${run.id} has no part for level ${level} of ${versionId}.`);
  return part;
}

/** Newest first, each with its plan. */
export async function loadRuns(tx: Tx, where: Prisma.RunWhereInput, take?: number): Promise<Run[]> {
  const include = { parts: { orderBy: { firstOrdinal: 'asc' } } } as const;
  const rows = await tx.run.findMany({
    where,
    include,
    omit: { sealedKey: true, sealedHeaders: true },
    orderBy: { id: 'desc' },
    take,
  });
  const versionIds = new Set(rows.flatMap(({ parts }) => parts.map((part) => part.versionId)));
  const versions = await loadVersions(tx, { id: { in: [...versionIds] } });
  return rows.map((row) => ({
    ...row,
    parts: row.parts.flatMap((part) =>
      versions.filter(({ id }) => id === part.versionId).map((version) => ({ ...part, version })),
    ),
  }));
}

export async function getRun(ctx: TenantContext, id: string, field = 'id'): Promise<Run> {
  const [run] = await ctx.db((tx) => loadRuns(tx, { id, projectId: visibleProjects(ctx) }));
  if (!run) throw notFound('run', field);
  return run;
}

/** The run whose plan says which episodes were started. A regrade counts all as started, so that none is played. */
export async function runThatPlayed(ctx: TenantContext, run: Run): Promise<Run> {
  if (run.derivation !== 'REGRADE' || !run.sourceRunId) return run;
  return runThatPlayed(ctx, await getRun(ctx, run.sourceRunId));
}

export function listRuns(
  ctx: TenantContext,
  projectId: string,
  { take, after }: Page,
  filter: RunFilter,
): Promise<Run[]> {
  return ctx.db((tx) => loadRuns(tx, { ...runsMatching(projectId, filter), id: { lt: after } }, take));
}

export async function cancelRun(ctx: TenantContext, id: string): Promise<Run> {
  await getRun(ctx, id);
  requireRole(ctx, 'ANALYST');
  const cancelled = await changeRun(ctx, id, async (tx, run) => {
    if (run.finishedAt) return false;
    await stopRun(tx, run, 'CANCELLED', null);
    return true;
  });
  if (!cancelled) throw new Refusal('ALREADY_FINISHED', 'This run has already finished.', ['id']);
  return getRun(ctx, id);
}

export async function deleteRun(ctx: TenantContext, id: string): Promise<void> {
  const run = await getRun(ctx, id);
  requireRole(ctx, 'ANALYST');
  if (!run.finishedAt) throw new Refusal('NOT_FINISHED', 'This run has not finished. Cancel it first.', ['id']);
  await ctx.db(async (tx) => {
    const derived = await tx.run.findFirst({ where: { sourceRunId: id }, select: { id: true } });
    if (derived) {
      throw new Refusal('IN_USE', `The run ${derived.id} shares this run's steps. Delete that one first.`, ['id']);
    }
    await tx.run.deleteMany({ where: { id } });
    await audit(ctx, tx, 'run.delete', id, { agentLabel: run.agentLabel, episodes: progressOf(run.parts).planned });
  });
  ctx.platform.bus.publish(runChannel(id));
}

export interface EpisodeCounts {
  running: number;
  queued: number;
}

/** Over the organization's unfinished runs. */
export async function countEpisodes(tx: Tx): Promise<EpisodeCounts> {
  const { planned, running, scored, unscored, cancelled } = progressOf(
    await tx.runPart.findMany({ where: { run: { finishedAt: null } } }),
  );
  return { running, queued: planned - running - scored - unscored - cancelled };
}
