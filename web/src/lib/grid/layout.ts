import type { Result } from '$lib/episodes/result';

export interface Spot {
  x: number;
  y: number;
}

const MOST_STACKED_TRIALS = 12;

/** Where each cell goes, in cells. A task is a column of its trials, or whole rows when it has many. */
export function layOut(seeds: number, trials: number, columns: number): Spot[] {
  const gap = trials > 1 ? 0.5 : 0;
  return Array.from({ length: seeds * trials }, (_, index) => {
    const [task, trial] = [Math.floor(index / trials), index % trials];
    return trials <= MOST_STACKED_TRIALS
      ? { x: task % columns, y: Math.floor(task / columns) * (trials + gap) + trial }
      : { x: trial % columns, y: task * (Math.ceil(trials / columns) + gap) + Math.floor(trial / columns) };
  });
}

export function nearest(spots: Spot[], to: Spot): number {
  const distances = spots.map(({ x, y }) => Math.hypot(x - to.x, y - to.y));
  return distances.indexOf(Math.min(...distances));
}

const SQUARE = 'h.84v.84h-.84z';

/** Each result has a shape of its own, so that the grid can be read without its colours. */
export const MARKS: Record<Result, { shape: string; fill: string }> = {
  PASSED: { shape: SQUARE, fill: 'fill-good-fill' },
  PARTIAL: { shape: 'm.84 0v.84h-.84z', fill: 'fill-warn-fill' },
  FAILED: {
    shape: `${SQUARE}m.24 .14l-.1 .1 .18 .18-.18 .18 .1 .1 .18-.18 .18 .18 .1-.1-.18-.18 .18-.18-.1-.1-.18 .18z`,
    fill: 'fill-bad-fill',
  },
  UNSCORED: { shape: `${SQUARE}m.16 .16v.52h.52v-.52z`, fill: 'fill-muted' },
  RUNNING: { shape: 'm.42 .16a.26 .26 0 1 0 .01 0z', fill: 'fill-accent' },
  CANCELLED: { shape: 'm.16 .35h.52v.14h-.52z', fill: 'fill-muted' },
  QUEUED: { shape: SQUARE, fill: 'fill-line' },
};
