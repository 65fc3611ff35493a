import { found, query } from '$lib/api/client';
import { EpisodeRowFields, PageFields } from '$lib/api/fragments';
import { refreshable } from '$lib/api/fresh.svelte';
import { graphql } from '$lib/api/graphql';
import { filterOf } from '$lib/episodes/filter';
import type { PageLoad } from './$types';

const EpisodesQuery = graphql(
  `
    query Episodes($id: ID!, $filter: EpisodeFilter!, $after: String) {
      run(id: $id) {
        status
        episodes(first: 50, after: $after, filter: $filter) {
          nodes {
            ...EpisodeRow
          }
          pageInfo {
            ...Page
          }
        }
      }
    }
  `,
  [EpisodeRowFields, PageFields],
);

export const load: PageLoad = async ({ parent, params: { id }, url: { searchParams } }) => {
  const variables = { id, filter: filterOf(searchParams), after: searchParams.get('after') };
  await parent();
  return { list: await refreshable(async () => found((await query(EpisodesQuery, variables)).run, 'run')) };
};
