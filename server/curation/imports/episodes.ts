import type { BuiltPack, ImportedEpisode, Judgement, Verdict } from '../../contracts/index.ts';
import type { Prisma } from '../../platform/database.ts';
import { marksOf, payloadOf, turnColumns, usageSums } from '../../runs/index.ts';
import { packIdentity, scoreJudgement, tallyOf, type Tally } from '../../scoring/index.ts';
import { REWARD_STAGE } from './benchmark.ts';
import { turnsOf } from './turns.ts';

/** What all of an import's episodes share. */
export interface Destination {
  runId: string;
  versionId: string;
  pack: BuiltPack;
  agentLabel: string;
  agentDigest: string;
  importedAt: Date;
}

export interface PlacedEpisode extends ImportedEpisode {
  ordinal: number;
  seed: number;
  trial: number;
}

export function timesOf({ startedAt, seconds }: ImportedEpisode, importedAt: Date): { startedAt: Date; endedAt: Date } {
  const start = startedAt ? new Date(startedAt) : importedAt;
  return { startedAt: start, endedAt: new Date(start.getTime() + 1000 * (seconds ?? 0)) };
}

function verdictOf({ reward, reasons, error }: ImportedEpisode): Verdict | null {
  if (reward === null) return null;
  const given = reasons.length > 0 ? reasons : [`The reward was ${reward}.`];
  const lostFor =
    reward < 1 ? given.map((message) => ({ message, failureMode: null, stepIndexes: [], paths: [] })) : [];
  return {
    gates: [],
    stages: [{ key: REWARD_STAGE, score: reward, reasons: lostFor }],
    effects: null,
    report: null,
    claims: [],
    reviewFlags: error ? [`It was scored in spite of an error: ${error}`] : [],
  };
}

function judgementOf(episode: ImportedEpisode): Judgement {
  const verdict = verdictOf(episode);
  if (verdict) return { verdict, stateHash: '' };
  const message = episode.error ?? ['The file has no score for it that is a number.', ...episode.reasons].join(' ');
  return { verdict, fault: { cause: 'imported', message } };
}

export function rowsOf(
  { runId, versionId, pack, agentLabel, agentDigest, importedAt }: Destination,
  episode: PlacedEpisode,
): { episode: Prisma.EpisodeCreateManyInput; turns: Prisma.TurnCreateManyInput[]; tally: Tally } {
  const { ordinal, seed, trial, usage, userUsage } = episode;
  const times = timesOf(episode, importedAt);
  const turns = turnsOf(episode.messages);
  const events = turns.flatMap((turn) => turn.events);
  const judgement = judgementOf(episode);
  const { verdict } = judgement;
  const score = scoreJudgement(pack.manifest, judgement);
  const payload = payloadOf({
    run: { id: runId, agentLabel, agentDigest, userAgent: null },
    pack: { manifest: pack.manifest, identity: packIdentity(pack) },
    episode: { ordinal, level: 1, seed, trial },
    endedAt: times.endedAt,
    events,
    judgement,
    score,
  });

  let firstStep = 0;
  const turnRows = turns.map((turn, position) => {
    const row = { runId, ordinal, position, firstStep, ...turnColumns(turn) };
    firstStep += row.stepCount;
    return row;
  });
  return {
    episode: {
      runId,
      ordinal,
      versionId,
      seed,
      trial,
      taskName: episode.task,
      status: verdict ? 'SCORED' : 'UNSCORED',
      sequence: ordinal + 1,
      stepCount: events.length,
      turnCount: turns.length,
      receipt: JSON.stringify({ payload }),
      marks: marksOf(pack.manifest, payload),
      userSpending: usageSums(userUsage ? [{ usage: userUsage }] : []),
      ...usage,
      ...times,
    },
    turns: turnRows,
    tally: tallyOf(pack.manifest, score, verdict),
  };
}
