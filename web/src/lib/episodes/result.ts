import type { EpisodeRow } from '$lib/api/fragments';

export type Result = 'PASSED' | 'PARTIAL' | 'FAILED' | 'UNSCORED' | 'RUNNING' | 'QUEUED' | 'CANCELLED';

export function resultOf({ status, passed, total }: Pick<EpisodeRow, 'status' | 'passed' | 'total'>): Result {
  if (status !== 'SCORED') return status;
  if (passed) return 'PASSED';
  return (total ?? 0) > 0 ? 'PARTIAL' : 'FAILED';
}

/** The one line that best says why an episode did not get full marks. */
export function mainReason({
  lostPoints,
  unscoredReason,
  reviewFlags,
}: EpisodeRow): { label?: string; message: string } | null {
  const [largest] = lostPoints.toSorted((a, b) => b.points - a.points);
  if (largest) return { label: largest.label, message: largest.reasons[0]?.message ?? '' };
  const message = unscoredReason ?? reviewFlags[0];
  return message ? { message } : null;
}
