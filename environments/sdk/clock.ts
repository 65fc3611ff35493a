const MINUTE = 60_000;

/** Simulated time, in UTC. It stands still until a tool moves it. */
export interface Clock {
  /** As in "2026-03-02T09:00:00Z". */
  now(): string;
  advance(minutes: number): void;
}

/** A time such as "2026-03-02T09:00:00Z", moved by some minutes. */
export function addMinutes(time: string, minutes: number): string {
  return `${new Date(Date.parse(time) + minutes * MINUTE).toISOString().slice(0, 19)}Z`;
}

/** A date such as "2026-03-02", moved by some days. */
export function addDays(date: string, days: number): string {
  return addMinutes(date, days * 24 * 60).slice(0, 10);
}

export function minutesBetween(earlier: string, later: string): number {
  return (Date.parse(later) - Date.parse(earlier)) / MINUTE;
}

export function createClock(start = '2026-01-05T09:00:00Z'): Clock {
  let time = start;
  return {
    now: () => time,
    advance(minutes) {
      time = addMinutes(time, minutes);
    },
  };
}
