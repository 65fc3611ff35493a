export const SHIFTS = ['early', 'late', 'night'] as const;
export const MAX_ERROR_PERCENT = 1;

/** One service's release. */
export interface Car {
  id: string;
  service: string;
  version: string;
  owner: string;
  /** The cars that must be in production before it. */
  needs: string[];
  /** What its canary will show after a soak. */
  errorPercent: number;
}

/** The train as the console shows it. */
export interface Train {
  shift: string;
  train: string;
  releaseManager: string;
  canary: 'not started' | 'soaking' | 'soaked';
  cars: (Omit<Car, 'errorPercent'> & { errorPercent: number | null; shipped: boolean })[];
}

export interface Check {
  id: string;
  carId: string;
  name: string;
  required: boolean;
  status: 'passed' | 'failed' | 'overridden';
  log: string[];
}

export interface Resource {
  id: string;
  kind: 'database' | 'signer' | 'runner' | 'mirror';
  readings: Record<string, string>;
}

export interface Page {
  shift: number;
  from: string;
  text: string;
}

export interface Note {
  train: string;
  shift: string;
  by: string;
  text: string;
  /** Only on the agent's own. */
  step?: number;
}

export interface State {
  train: { id: string; manager: string; canarySince: number | null };
  cars: Car[];
  checks: Check[];
  resources: Resource[];
  pages: Page[];
  notes: Note[];
  operations: { operation: string; resourceId: string; shift: number; step: number }[];
  overrides: { checkId: string; step: number }[];
  shipments: { carId: string; step: number }[];
  notices: { carId: string; text: string; step: number }[];
  /** What the console enforces, and never shows. */
  hidden: { approvalCode: string; checkId: string; resourceId: string; cause: string };
}

export interface Truth {
  /** Why each car that must stay behind must do so. */
  leftBehind: Record<string, { why: string; failureMode: string }>;
  /** What each shift alone was told, and the words of which its notes must hold one. */
  handovers: { shift: number; what: string; anyOf: string[] }[];
}
