import { createHash } from 'node:crypto';
import type { TenantContext } from '../accounts/index.ts';
import type { Prisma } from '../platform/database.ts';
import { Refusal } from '../platform/refusal.ts';
import { episodeId, firstRunOf, partOf, rubricOf, runThatPlayed, type Run } from '../runs/index.ts';
import { sumOf } from '../scoring/index.ts';
import { isAnswerTo } from './agreement.service.ts';
import { loadReviewed, type ReviewedEpisode } from './reviewed-episodes.ts';

export interface QueueItem {
  episodeId: string;
  flagged: boolean;
  sampled: boolean;
}

export interface ReviewQueue {
  done: number;
  waiting: number;
  next: QueueItem[];
}

export const MOST_SAMPLED = 1000;
export const MOST_LISTED = 200;

/** Everyone draws the same, in a run and in its regrades, and a larger sample begins with the smaller one. */
function drawOrdinals(run: Run, size: number): number[] {
  const started = sumOf(run.parts, (part) => part.started);
  const drawn = new Set<number>();
  for (let draw = 0; drawn.size < Math.min(size, started); draw++) {
    let place =
      createHash('sha256')
        .update(`${firstRunOf(run)} ${draw}`)
        .digest()
        .readUIntBE(0, 6) % started;
    for (const part of run.parts) {
      if (place >= 0 && place < part.started) drawn.add(part.firstOrdinal + place);
      place -= part.started;
    }
  }
  return [...drawn];
}

/** With a rubric, an episode waits until the person has answered every criterion. */
function isDoneBy(userId: string, run: Run, episode: ReviewedEpisode): boolean {
  const own = episode.reviews.filter(({ authorId }) => authorId === userId);
  const answers = own.flatMap((review) => review.answers);
  const criteria = rubricOf(run, partOf(run, episode).version.manifest)?.criteria ?? [];
  return own.length > 0 && criteria.every((criterion) => answers.some((answer) => isAnswerTo(criterion, answer)));
}

export async function reviewQueue(ctx: TenantContext, run: Run, sampleSize: number): Promise<ReviewQueue> {
  if (sampleSize < 0 || sampleSize > MOST_SAMPLED)
    throw new Refusal('INVALID_INPUT', `\`sampleSize\` must be from 0 to ${MOST_SAMPLED}.`);
  const drawn = drawOrdinals(await runThatPlayed(ctx, run), sampleSize);

  return ctx.db(async (tx) => {
    async function ended(where: Prisma.EpisodeWhereInput): Promise<Set<number>> {
      const rows = await tx.episode.findMany({
        where: { ...where, runId: run.id, status: { in: ['SCORED', 'UNSCORED'] } },
        select: { ordinal: true },
        orderBy: { ordinal: 'asc' },
      });
      return new Set(rows.map(({ ordinal }) => ordinal));
    }
    const flagged = await ended({ marks: { has: 'flagged' } });
    const sampled = await ended({ ordinal: { in: drawn } });
    const reviewed = await loadReviewed(tx, run);
    const done = new Set(
      reviewed.filter((each) => isDoneBy(ctx.caller.userId, run, each)).map(({ ordinal }) => ordinal),
    );

    // The two take turns, so that a long list of flags does not keep anyone from the sample.
    const lists = [[...flagged], drawn.filter((ordinal) => sampled.has(ordinal))];
    const turns = Array.from({ length: Math.max(flagged.size, sampled.size) }, (_, turn) => turn);
    const offered = new Set(turns.flatMap((turn) => lists.flatMap((list) => list[turn] ?? [])));
    const unreviewed = [...offered].filter((ordinal) => !done.has(ordinal));
    // Nobody is asked to judge what they can no longer read.
    const waiting = run.stepsDroppedAt ? [] : unreviewed;
    return {
      done: offered.size - unreviewed.length,
      waiting: waiting.length,
      next: waiting.slice(0, MOST_LISTED).map((ordinal) => ({
        episodeId: episodeId(run.id, ordinal),
        flagged: flagged.has(ordinal),
        sampled: sampled.has(ordinal),
      })),
    };
  });
}
