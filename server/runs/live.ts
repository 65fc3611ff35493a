import { setImmediate } from 'node:timers/promises';
import type { Finding } from '../contracts/index.ts';
import type { Episode as EpisodeRow, RunStatus } from '../platform/database.ts';
import { numberAfter } from '../platform/paging.ts';
import type { Tenant } from '../platform/platform.ts';
import { Refusal } from '../platform/refusal.ts';
import { wakeUps } from '../platform/wake-ups.ts';
import {
  EPISODE_BYTES,
  EPISODE_COLUMNS,
  inRun,
  loadEpisodes,
  readEpisode,
  type Episode,
  type StoredEpisode,
} from './episodes/episode.service.ts';
import { currentRetention } from './retention/dropped.ts';
import { runChannel, stepsChannel } from './run-change.ts';
import { progressOf, type Progress, type Run } from './run.service.ts';
import { loadSteps, type RecordedStep } from './episodes/steps.ts';

const PAGE = 200;
// A subscriber holds what was read for it until it has taken all of that.
const PAGE_BYTES = 2 * 1024 * 1024;
const STEPS_AT_ONCE = 25;

export interface RunUpdate<Item = Episode> {
  cursor: number;
  status: RunStatus;
  progress: Progress;
  episodes: Item[];
}

type Changes = RunUpdate<StoredEpisode> & { behind: boolean; finished: boolean };

function readChanges(tenant: Tenant, runId: string, after: number): Promise<Changes | null> {
  return tenant.db(async (tx) => {
    const parts = await tx.$queryRaw<(Progress & Pick<Run, 'status' | 'sequence' | 'finishedAt'>)[]>`
      SELECT status, sequence, "finishedAt", planned, running, scored, unscored, cancelled
      FROM "Run" JOIN "RunPart" ON "runId" = id WHERE id = ${runId}`;
    const [run] = parts;
    if (!run) return null;
    // A range of sequence numbers bounds the rows read. It is wider than a page, because an episode keeps only the
    // number of its latest change, so most numbers have no row.
    const upTo = Math.min(run.sequence, after + 4 * PAGE);
    const rows = await tx.$queryRaw<(EpisodeRow & { isFull: boolean })[]>`
      SELECT ${EPISODE_COLUMNS}, place = ${PAGE} OR "bytesSoFar" >= ${PAGE_BYTES} AS "isFull" FROM (
        SELECT *, row_number() OVER inOrder AS place, sum(${EPISODE_BYTES}) OVER inOrder AS "bytesSoFar"
        FROM "Episode" WHERE "runId" = ${runId} AND sequence > 0 AND sequence > ${after} AND sequence <= ${upTo}
        WINDOW inOrder AS (ORDER BY sequence ROWS UNBOUNDED PRECEDING) ORDER BY sequence LIMIT ${PAGE}
      ) page WHERE "bytesSoFar" - ${EPISODE_BYTES} < ${PAGE_BYTES} ORDER BY sequence`;
    const cursor = rows.find(({ isFull }) => isFull)?.sequence ?? upTo;
    const behind = cursor < run.sequence;
    // A reader who stops at a final status must have had every episode by then.
    const status = behind && run.finishedAt ? 'RUNNING' : run.status;
    return {
      cursor,
      status,
      progress: progressOf(parts),
      episodes: rows.map(readEpisode),
      behind,
      finished: !behind && run.finishedAt !== null,
    };
  });
}

const plannedReads = new Map<string, Promise<Changes | null>>();

/** Subscribers who wake together share one read. None joins a read that has begun, which might miss its change. */
function sharedRead(tenant: Tenant, runId: string, after: number): Promise<Changes | null> {
  const key = `${runId} ${after}`;
  const read =
    plannedReads.get(key) ??
    setImmediate().then(() => {
      plannedReads.delete(key);
      return readChanges(tenant, runId, after);
    });
  plannedReads.set(key, read);
  return read;
}

export async function* runUpdates(
  tenant: Tenant,
  run: Run,
  after: string | null | undefined,
  signal: AbortSignal,
): AsyncGenerator<RunUpdate> {
  let cursor = numberAfter(after, 0);
  let lastStatus: RunStatus | undefined;
  for await (const again of wakeUps(tenant.platform.bus, [runChannel(run.id)], signal)) {
    const changes = await sharedRead(tenant, run.id, cursor);
    if (!changes) return;
    if (changes.episodes.length > 0 || changes.status !== lastStatus) {
      yield { ...changes, episodes: changes.episodes.map((episode) => inRun(run, episode)) };
    }
    if (changes.finished) return;
    if (changes.behind) again();
    cursor = changes.cursor;
    lastStatus = changes.status;
  }
}

export type LiveEvent = { cursor: string; episode: Episode } & (
  | { type: 'StepRecorded'; step: RecordedStep }
  | ({ type: 'GateChecked' } & Extract<Finding, { gate: unknown }>)
  | ({ type: 'StageScored' } & Extract<Finding, { stage: unknown }>)
  | { type: 'EpisodeRestarted' | 'EpisodeEnded' }
);

/** What a verifier reported while it worked, then the rest of its verdict. */
function findingsOf({ findings, receipt }: Episode): Finding[] {
  const early = (findings ?? []) as Finding[];
  const nameOf = (finding: Finding): string =>
    'gate' in finding ? `gate ${finding.gate.key}` : `stage ${finding.stage.key}`;
  const seen = new Set(early.map(nameOf));
  const { gates = [], stages = [] } = receipt?.payload.verdict ?? {};
  const inVerdict = [...gates.map((gate) => ({ gate })), ...stages.map((stage) => ({ stage }))];
  return [...early, ...inVerdict.filter((finding) => !seen.has(nameOf(finding)))];
}

function parseEventCursor(cursor: string): { restarts: number; steps: number; findings: number } {
  const match = /^(\d{1,9})\.(\d{1,9})\.(\d{1,9})$/.exec(cursor);
  if (!match) throw new Refusal('INVALID_INPUT', "`after` is not a cursor of an episode's events.");
  return { restarts: Number(match[1]), steps: Number(match[2]), findings: Number(match[3]) };
}

export async function* episodeEvents(
  tenant: Tenant,
  first: Episode,
  after: string | null | undefined,
  signal: AbortSignal,
): AsyncGenerator<LiveEvent> {
  const { run, ordinal } = first;
  let seen = parseEventCursor(after ?? `${first.restarts}.0.0`);
  const cursor = (): string => `${seen.restarts}.${seen.steps}.${seen.findings}`;

  for await (const again of wakeUps(tenant.platform.bus, [runChannel(run.id), stepsChannel(run.id)], signal)) {
    // The episode is read after its steps, so that steps of a newer attempt are never taken for this one's.
    const { steps, episode } = await tenant.db(async (tx) => {
      const [steps = []] = await loadSteps(tx, [{ episode: first, from: seen.steps, count: STEPS_AT_ONCE }]);
      const [episode] = await loadEpisodes(tx, run, { ordinal });
      return { steps, episode };
    });
    if (!episode) return;
    if (episode.restarts !== seen.restarts) {
      seen = { restarts: episode.restarts, steps: 0, findings: 0 };
      yield { type: 'EpisodeRestarted', cursor: cursor(), episode };
      again();
      continue;
    }
    for (const step of steps) {
      seen.steps++;
      yield { type: 'StepRecorded', cursor: cursor(), episode, step };
    }
    const isMissingSteps = seen.steps < episode.stepCount;
    const wereDropped =
      isMissingSteps && steps.length === 0 && (await tenant.db((tx) => currentRetention(tx, run.id))).stepsDroppedAt;
    if (isMissingSteps && !wereDropped) {
      again();
      continue;
    }
    for (const finding of findingsOf(episode).slice(seen.findings)) {
      seen.findings++;
      const event = { cursor: cursor(), episode };
      yield 'gate' in finding
        ? { type: 'GateChecked', ...event, ...finding }
        : { type: 'StageScored', ...event, ...finding };
    }
    if (episode.endedAt) return yield { type: 'EpisodeEnded', cursor: cursor(), episode };
  }
}
