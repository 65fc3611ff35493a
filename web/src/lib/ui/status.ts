import type { IconName } from './icons';

const GOOD = 'text-good';
const BAD = 'text-bad';
const WARN = 'text-warn';
const QUIET = 'text-muted';

/** Red and green are for results. A fault that is not the agent's has a warning sign, and never a cross. */
export const STATUSES = {
  QUEUED: ['waiting', QUIET],
  PENDING: ['waiting', QUIET],
  RUNNING: ['running', 'text-accent'],
  COMPLETED: ['passed', QUIET],
  CANCELLED: ['stopped', QUIET],
  STOPPED: ['warning', WARN],
  PASSED: ['passed', GOOD],
  PARTIAL: ['partial', WARN],
  FAILED: ['failed', BAD],
  UNSCORED: ['warning', QUIET],
  WARNING: ['warning', WARN],
  BETTER: ['up', GOOD],
  WORSE: ['down', BAD],
  INCONCLUSIVE: ['level', QUIET],
  DELIVERED: ['passed', GOOD],
  ACTIVE: ['passed', QUIET],
  INACTIVE: ['stopped', QUIET],
} as const satisfies Record<string, [IconName, string]>;
export type Status = keyof typeof STATUSES;
