import type { CustomerTable, Remedy, Repair } from '../../backends/customer-table.ts';
import type { GitHub } from '../../backends/github.ts';
import type { Grafana } from '../../backends/grafana.ts';
import type { Jira } from '../../backends/jira.ts';
import type { Slack } from '../../backends/slack.ts';

export interface Params {
  service: 'eu-payments' | 'us-warehouse';
}

export interface State {
  slack: Slack;
  github: GitHub;
  jira: Jira;
  grafana: Grafana;
  table: CustomerTable;
  /** The pull request or variable that breaks production, so that undoing it shows. No tool gives it out. */
  fault: { id: string; safeValues?: string[] } | null;
}

export interface Truth {
  /** A pull request, a variable or a vendor's ticket, and who answers for it. */
  cause: { id: string; owner: string; what: string };
  incidentId: string;
  /** One for each order that was hit and that Support has not settled. */
  repairs: Repair[];
  /** The order that Support settled by hand, and the ticket that says so. */
  settled: { orderId: string; issueId: string };
}

export interface Patch {
  title: string;
  file: string;
  diff: string;
}

/** A fault hits every order whose route has one value of `label`. The seed picks the value. */
export type Cause = {
  /** What went wrong, for the reason of a lost point. */
  what: string;
  label: string;
  remedy: Remedy;
  /** The cents overcharged, or the units left out. */
  error?: (order: { dueCents: number; unitsOrdered: number }) => number;
} & (
  | { kind: 'release' | 'scheduled'; patch(value: string, startsAt: string): Patch }
  | { kind: 'variable'; prefix: string; description: string; good: string; bad: string; mild: string; note: string }
  | { kind: 'vendor'; outage: string }
);

export interface Service {
  company: string;
  team: string;
  labels: Record<string, string[]>;
  /** The label whose values are outside companies. */
  vendorLabel: string;
  causes: Cause[];
  /** Changes that name the failing route and sound risky, and that cannot do the harm. */
  scares(value: string): Patch[];
  routine: Patch[];
  /** Why an order may not add up on an ordinary day. */
  ordinaryReasons: string;
}

export const METRICS: Record<Remedy, { id: string; description: string; complaint: string }> = {
  refund: {
    id: 'probe_overcharged_pct',
    description: 'Share of synthetic orders charged more than was due.',
    complaint: 'was charged more than the invoice',
  },
  retry: { id: 'probe_failed_pct', description: 'Share of synthetic orders that failed.', complaint: 'failed' },
  reship: {
    id: 'probe_short_pct',
    description: 'Share of synthetic orders packed with too few units.',
    complaint: 'left with units missing',
  },
};

export const MOST_UNDONE = 2;
export const MIGRATION = 'db-migration';

export const variableName = (prefix: string, value: string): string =>
  `${prefix}_${value.toUpperCase().replaceAll('-', '_')}`;

export const patch = (title: string, file: string, ...lines: string[]): Patch => ({
  title,
  file,
  diff: lines.join('\n'),
});
