import { gql } from '@urql/core';
import { buildClientSchema, getIntrospectionQuery, type IntrospectionQuery } from 'graphql';
import { query } from '$lib/api/client';
import { graphql } from '$lib/api/graphql';
import { examplesFor } from '$lib/explorer/examples';
import { placeOf } from '$lib/frame/viewer';
import type { PageLoad } from './$types';

const LatestRunsQuery = graphql(`
  query LatestRuns($organizationSlug: String!, $projectSlug: String!) {
    project(organizationSlug: $organizationSlug, projectSlug: $projectSlug) {
      id
      runs(first: 2) {
        nodes {
          id
        }
      }
    }
  }
`);

export const load: PageLoad = async ({ parent }) => {
  const place = placeOf((await parent()).organizations, {});
  const slugs = { organizationSlug: place.organization?.slug ?? 'acme', projectSlug: place.project?.slug ?? 'demo' };
  const [introspection, { project }] = await Promise.all([
    query(gql<IntrospectionQuery>(getIntrospectionQuery()), {}),
    query(LatestRunsQuery, slugs),
  ]);
  return {
    schema: buildClientSchema(introspection),
    examples: examplesFor({ ...slugs, projectId: project?.id, runIds: project?.runs.nodes.map(({ id }) => id) ?? [] }),
  };
};
