import type { Bus } from './bus.ts';

// A message can be lost, so a reader also looks by itself after this long without one.
const POLL_MS = 2000;

/**
 * Yields at once, and then after any message on these channels. Messages that come while the reader is busy count as
 * one, so a slow reader costs no memory. Calling what it yields makes the next turn come without a wait.
 */
export async function* wakeUps(bus: Bus, channels: string[], signal: AbortSignal): AsyncGenerator<() => void> {
  let due = true;
  let resume = (): void => {};
  const wake = (): void => {
    due = true;
    timer.refresh();
    resume();
  };
  const stops = channels.map((channel) => bus.listen(channel, wake));
  const timer = setInterval(wake, POLL_MS);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      if (due) {
        due = false;
        yield wake;
      } else await new Promise<void>((resolve) => (resume = resolve));
    }
  } finally {
    clearInterval(timer);
    for (const stop of stops) stop();
  }
}

/** A generator that is waiting does not notice `return`. This one's signal is aborted by it. */
export function stoppable<Item>(start: (signal: AbortSignal) => AsyncGenerator<Item>): AsyncIterableIterator<Item> {
  const controller = new AbortController();
  const items = start(controller.signal);
  return {
    next: () => items.next(),
    return() {
      controller.abort();
      return items.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
