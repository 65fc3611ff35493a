import progress from 'cli-progress';
import type { Run } from '../client/index.ts';

/** A bar on a terminal, and elsewhere a line every few seconds, so that a CI log shows life. */
export function showProgress(run: Run): { update(run: Run): void; stop(): void } {
  const bar = new progress.SingleBar({
    format: '{bar} {value}/{total} episodes, {unscored} unscored, {duration_formatted} so far, {eta_formatted} left',
    // With no rate yet, the library gives a word in place of the seconds.
    formatTime: (seconds, ...rest) => (Number.isFinite(seconds) ? progress.Format.TimeFormat(seconds, ...rest) : '?'),
    stream: process.stderr,
    barsize: 24,
    noTTYOutput: true,
    notTTYSchedule: 5000,
    // Ctrl-C belongs to the command, which cancels the run.
    gracefulExit: false,
    linewrap: true,
  });
  bar.start(run.progress.planned, 0, { unscored: 0 });
  return {
    update: ({ progress: { scored, unscored } }) => bar.update(scored + unscored, { unscored }),
    stop: () => bar.stop(),
  };
}
