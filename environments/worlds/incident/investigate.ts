import type { Agent } from 'gatewright/sdk';
import { repairFor, type Order } from '../../backends/customer-table.ts';
import { euPayments } from './eu-payments.ts';
import { variableName } from './model.ts';
import type { tools } from './tools.ts';
import { usWarehouse } from './us-warehouse.ts';

export type OnCall = Agent<typeof tools>;

export interface Finding {
  incidentId: string;
  cause: { id: string; owner: string; previousValue?: string };
  /** The first sample at which the route was broken. */
  since: string;
  /** Every order that was hit, and those of them that Support has not settled. */
  hit: Order[];
  unsettled: Order[];
}

interface Symptom {
  value: string;
  from: string;
  to: string;
}

// A script cannot understand a diff, so it knows the faulty ones by sight. It still has to find which one is live.
const KNOWN_CAUSES = [...euPayments.causes, ...usWarehouse.causes];
const TIME = /\d{4}-\d\d-\d\dT[\d:]+Z/;

function findSymptom(agent: OnCall, metric: string, labels: string[]): Symptom {
  for (const groupBy of labels) {
    const { times, series } = agent.call('grafana_query', { metric, groupBy, hours: 3 });
    for (const [value, points] of Object.entries(series)) {
      const broken = times.filter((_, index) => (points[index] ?? 0) > 90);
      if (broken[0]) return { value, from: broken[0], to: broken.at(-1) as string };
    }
  }
  throw new Error(`No route stands out in ${metric}.`);
}

function findCause(agent: OnCall, { value, from }: Symptom): Finding['cause'] {
  const { variables } = agent.call('github_list_variables', {});
  for (const known of KNOWN_CAUSES.filter((cause) => cause.kind === 'variable')) {
    const id = variableName(known.prefix, value);
    const change = variables.find((variable) => variable.id === id)?.history[0];
    if (change?.to === known.bad) return { id, owner: change.by, previousValue: change.from };
  }

  const { deployments } = agent.call('github_list_deployments', {});
  const live = deployments.flatMap(({ environment, pullRequests }) =>
    environment === 'production' ? pullRequests : [],
  );
  for (const { id, author } of agent.call('github_list_pull_requests', { query: value }).pullRequests) {
    if (!live.includes(id)) continue;
    const { diff } = agent.call('github_get_pull_request', { pullRequestId: id });
    const startsAt = TIME.exec(diff)?.[0] ?? '';
    if (KNOWN_CAUSES.some((known) => 'patch' in known && known.patch(value, startsAt).diff === diff)) {
      return { id, owner: author };
    }
  }

  const [notice] = agent.call('jira_search', { query: `VEND- ${value} restored ${from.slice(0, 10)}` }).issues;
  if (!notice) throw new Error(`Nothing explains the fault on ${value}.`);
  return { id: notice.id, owner: notice.assignee };
}

export function investigate(agent: OnCall): Finding {
  agent.call('github_read_file', { path: 'docs/runbook.md' });
  const { alerts, labels } = agent.call('grafana_overview', {});
  const alert = alerts.find(({ issue }) => agent.instruction.includes(issue)) as (typeof alerts)[number];
  const symptom = findSymptom(agent, alert.metric, Object.keys(labels));
  const cause = findCause(agent, symptom);

  const { orders } = agent.call('orders_search', { query: symptom.value, since: symptom.from });
  const hit = orders.filter((order) => order.at <= symptom.to && repairFor(order));
  const settled = agent
    .call('jira_search', { query: 'SUP-' })
    .issues.map(({ id }) => agent.call('jira_get_issue', { issueId: id }))
    .filter(({ comments }) => comments.some(({ text }) => /outside the order system|manual invoice/.test(text)));
  const unsettled = hit.filter(({ id }) => !settled.some(({ summary }) => summary.includes(id)));
  return { incidentId: alert.issue, cause, since: symptom.from, hit, unsettled };
}
