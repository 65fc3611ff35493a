import type { Result } from '$lib/episodes/result';

export interface Spot {
  x: number;
  y: number;
}

const MOST_STACKED_TRIALS = 30;
const MOST_COLUMNS = 60;
const [SMALLEST_CELL, LARGEST_CELL] = [7, 16];

/** Where each cell goes, in cells, and their size in pixels. A task is a column of its trials, or rows when it has many. */
export function layOut(seeds: number, trials: number, width: number): { spots: Spot[]; size: number } {
  const stacked = trials <= MOST_STACKED_TRIALS;
  const across = stacked ? seeds : trials;
  // Bands of one length, so that no short one is left over.
  const bands = Math.ceil(across / Math.max(1, Math.min(MOST_COLUMNS, Math.floor(width / SMALLEST_CELL))));
  const columns = Math.ceil(across / bands);
  const gap = trials > 1 && bands > 1 ? 0.5 : 0;
  const spots = Array.from({ length: seeds * trials }, (_, index) => {
    const [task, trial] = [Math.floor(index / trials), index % trials];
    return stacked
      ? { x: task % columns, y: Math.floor(task / columns) * (trials + gap) + trial }
      : { x: trial % columns, y: task * (bands + gap) + Math.floor(trial / columns) };
  });
  return { spots, size: Math.min(LARGEST_CELL, width / columns) };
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
