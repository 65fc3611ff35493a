import { scope } from '../accounts/index.ts';
import type { Version } from '../catalog/index.ts';
import type { RequestContext } from '../platform/caller.ts';
import { getRun, partOf, type Run } from '../runs/index.ts';
import {
  compareRuns,
  type ComparedTask,
  type Comparison,
  type ComparisonMetric,
  type Tally,
} from '../scoring/index.ts';

export interface PairedTask extends ComparedTask {
  version: Version;
  seed: number;
}

export interface RunComparison extends Comparison<PairedTask> {
  base: Run;
  candidate: Run;
  /** The same tasks, on another metric. */
  on(metric: ComparisonMetric): Comparison<PairedTask>;
}

/** Tasks pair by their pack's digest and their seed, so a draft pairs with the version that it became. */
export async function compare(
  request: RequestContext,
  baseId: string,
  candidateId: string,
  metric: ComparisonMetric,
): Promise<RunComparison> {
  const tasks = new Map<string, PairedTask>();
  async function add(side: 'base' | 'candidate', runId: string): Promise<Run> {
    const ctx = scope(request, runId, 'run');
    const run = await getRun(ctx, runId);
    const rows = await ctx.db(
      (tx) => tx.$queryRaw<{ versionId: string; seed: number; tally: string }[]>`
        SELECT "versionId", seed, to_json(tally)::text AS tally FROM "TaskTally" WHERE "runId" = ${runId} ORDER BY "versionId", seed`,
    );
    for (const { versionId, seed, tally } of rows) {
      const { version } = partOf(run, versionId);
      const { manifest } = version;
      const key = `${version.digest} ${seed}`;
      const task = tasks.get(key) ?? { version, seed, manifest, family: manifest.family, base: null, candidate: null };
      tasks.set(key, { ...task, [side]: JSON.parse(tally) as Tally });
    }
    return run;
  }
  const base = await add('base', baseId);
  const candidate = await add('candidate', candidateId);
  const on = (chosen: ComparisonMetric): Comparison<PairedTask> => compareRuns([...tasks.values()], chosen);
  return { ...on(metric), base, candidate, on };
}
