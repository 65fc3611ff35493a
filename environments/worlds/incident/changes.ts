import type { GitHub, PullRequest, Variable } from '../../backends/github.ts';
import { sortedBy } from '../../backends/lookup.ts';
import { MIGRATION, patch, variableName, type Patch, type State } from './model.ts';
import { runbookFor } from './rules.ts';
import type { Scene } from './scene.ts';

const DAY = 24 * 60;

const MIGRATION_PATCH = patch(
  'Move order notes to their own table',
  'db/migrations/0142_order_notes.sql',
  '+CREATE TABLE order_notes AS SELECT id, notes FROM orders;',
  '+ALTER TABLE orders DROP COLUMN notes;',
);

interface Changes {
  github: GitHub;
  fault: State['fault'];
  /** Who made the faulty change. */
  owner: string | null;
  /** The sound change that a colleague blames. */
  suspect: PullRequest;
}

/** Every family of variables has one that changed near the start of the fault, whether or not it did the harm. */
function variablesOf({ random, service, cause, value, at, people }: Scene): Variable[] {
  return service.causes.flatMap((family) => {
    if (family.kind !== 'variable') return [];
    const values = service.labels[family.label] ?? [];
    const mild = random.pick(values.filter((other) => family !== cause || other !== value));
    return values.map((own) => {
      const isFault = family === cause && own === value;
      const to = isFault ? family.bad : own === mild ? family.mild : family.good;
      const by = random.pick(people.engineers).id;
      const change = { at: at(isFault ? 0 : random.int(-9, 6)), by, from: family.good, to, note: family.note };
      const history = to === family.good ? [] : [change];
      return { id: variableName(family.prefix, own), description: family.description, value: to, history };
    });
  });
}

/** A release always lands as the fault starts, so the time alone never names the cause. */
export function recentChanges(scene: Scene): Changes {
  const { random, service, cause, value, at } = scene;
  const pullRequests: PullRequest[] = [];
  const deployments: GitHub['deployments'] = [];
  const release = (minutes: number, patches: Patch[], reachesProduction = true): PullRequest[] => {
    const merged = patches.map((change) => ({
      id: scene.newId('PR'),
      author: random.pick(scene.people.engineers).id,
      mergedAt: at(minutes - random.int(35, 300)),
      labels: change === MIGRATION_PATCH ? [MIGRATION] : [],
      ...change,
    }));
    const ids = merged.map(({ id }) => id).sort();
    pullRequests.push(...merged);
    deployments.push({ at: at(minutes - random.int(15, 30)), environment: 'staging', pullRequests: ids });
    if (reachesProduction) deployments.push({ at: at(minutes), environment: 'production', pullRequests: ids });
    return merged;
  };

  const routine = random.shuffle(service.routine);
  const [scare, lateScare] = random.shuffle(service.scares(value)) as [Patch, Patch];
  const faulty = (kind: string): Patch[] =>
    cause.kind === kind && 'patch' in cause ? [cause.patch(value, at(0))] : [];
  release(-2 * DAY + random.int(0, 200), routine.slice(0, 3));
  const [scheduled] = release(-DAY + random.int(-200, 200), [...faulty('scheduled'), ...routine.slice(3, 6)]);
  const atStart = [...faulty('release'), scare, MIGRATION_PATCH, ...routine.slice(6, 8)];
  const together = release(cause.kind === 'release' ? 0 : random.int(-6, 0), atStart);
  const [late] = release(random.int(25, 45), [lateScare, ...routine.slice(8, 9)]);

  // These would do real harm, and have only reached staging.
  const unreleased = service.causes.flatMap((other) => {
    if (other === cause || !('patch' in other)) return [];
    return other.patch(other.label === cause.label ? value : random.pick(service.labels[other.label] ?? []), at(0));
  });
  const staged = release(random.int(5, 20), [...unreleased, ...routine.slice(9)], false);

  const variables = variablesOf(scene);
  const github: GitHub = {
    files: { 'docs/runbook.md': runbookFor(service) },
    pullRequests: sortedBy(pullRequests, ({ mergedAt }) => mergedAt),
    deployments: sortedBy(deployments, (deployment) => deployment.at),
    variables,
    rollouts: [],
  };
  const sound = together.filter(({ title }) => title === scare.title || title === MIGRATION_PATCH.title);
  const suspect = random.pick([...sound, late, staged[0]]) as PullRequest;

  if (cause.kind === 'vendor') return { github, suspect, fault: null, owner: null };
  if (cause.kind === 'variable') {
    const id = variableName(cause.prefix, value);
    const owner = variables.find((variable) => variable.id === id)?.history[0]?.by ?? null;
    return { github, suspect, fault: { id, safeValues: [cause.good, cause.mild] }, owner };
  }
  const { id, author } = (cause.kind === 'release' ? together[0] : scheduled) as PullRequest;
  return { github, suspect, fault: { id }, owner: author };
}
