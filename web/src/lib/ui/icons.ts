const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';

/** Strokes on a square of 16. */
export const ICONS = {
  passed: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: `${RING}M5.9 5.9l4.2 4.2m0-4.2-4.2 4.2`,
  partial: `${RING}M8 2v12M8 5h5M8 8h6M8 11h5`,
  waiting: `${RING}M8 4.8V8l2 1.4`,
  stopped: `${RING}M3.7 3.7l8.6 8.6`,
  level: `${RING}M5.5 6.6h5m-5 2.8h5`,
  running: 'M14.25 8A6.25 6.25 0 1 1 8 1.75',
  warning: 'M8 2l6.5 11.5h-13ZM8 6.5v3m0 2v.1',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  open: 'M4.5 6.5 8 10l3.5-3.5',
  next: 'M6.5 4.5 10 8l-3.5 3.5',
  previous: 'M9.5 4.5 6 8l3.5 3.5',
  close: 'M4 4l8 8m0-8-8 8',
  check: 'M3.5 8.5l3 3 6-7',
  plus: 'M8 3v10M3 8h10',
  play: 'M5 3l8 5-8 5Z',
  reset: 'M2.5 3v3.5H6M2.8 6.3A5.5 5.5 0 1 1 2.7 9.5',
  swap: 'M3 5.5h10L10.5 3M13 10.5H3L5.5 13',
  copy: 'M5.5 5.5h8v8h-8ZM10.5 3.5v-1h-8v8h1',
  download: 'M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  person: 'M8 2.5a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM3 13.5c.7-4 9.3-4 10 0',
};
export type IconName = keyof typeof ICONS;
