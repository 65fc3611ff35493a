export interface Example {
  name: string;
  query: string;
  variables: object;
}

interface Context {
  organizationSlug: string;
  projectSlug: string;
  projectId?: string;
  /** The newest first. */
  runIds: string[];
}

/** Operations that run as they are, on the person's own project and runs. */
export function examplesFor({
  projectId = 'PROJECT_ID',
  runIds: [runId = 'RUN_ID', earlier = runId],
  ...slugs
}: Context): Example[] {
  return [
    {
      name: 'Gate pass rates by family',
      variables: slugs,
      query: `query GatePassRates($organizationSlug: String!, $projectSlug: String!) {
  project(organizationSlug: $organizationSlug, projectSlug: $projectSlug) {
    familyReports {
      family
      agentLabel
      scripted
      meanTotal
      hardRules: gatePassRate(kind: HARD_RULE) { value low high }
      allGates: gatePassRate { value low high }
    }
  }
}`,
    },
    {
      name: 'Why episodes lost points',
      variables: { runId },
      query: `query LostPoints($runId: ID!) {
  run(id: $runId) {
    episodes(first: 5, filter: { passed: false }) {
      nodes {
        id
        total
        lostPoints { label points reasons { message stepIndexes } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
}`,
    },
    {
      name: 'Compare two runs',
      variables: { base: earlier, candidate: runId },
      query: `query Compare($base: ID!, $candidate: ID!) {
  comparison(baseRunId: $base, candidateRunId: $candidate, metric: HARD_RULE) {
    overall { conclusion mean low high }
    families { family difference { conclusion mean } }
  }
}`,
    },
    {
      name: 'Start a run',
      variables: { input: { projectId, packs: ['night-shift-cover'], baseline: 'sloppy', seedCount: 50 } },
      query: `mutation Start($input: RunStartInput!) {
  runStart(input: $input) {
    run { id status }
    userErrors { code field message }
  }
}`,
    },
    {
      name: 'Watch a run',
      variables: { runId },
      query: `subscription Watch($runId: ID!) {
  runUpdates(runId: $runId) {
    cursor
    status
    progress { planned scored unscored }
  }
}`,
    },
  ];
}
