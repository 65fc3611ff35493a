import { found, query } from '$lib/api/client';
import { refreshable } from '$lib/api/fresh.svelte';
import { graphql } from '$lib/api/graphql';
import type { PageLoad } from './$types';

const UsageQuery = graphql(`
  query Usage($slug: String!) {
    organization(slug: $slug) {
      usage {
        running
        runningQuota
        queued
        queuedQuota
      }
    }
  }
`);

export const load: PageLoad = async ({ parent }) => {
  const { slug } = (await parent()).organization;
  return {
    usage: await refreshable(async () => found((await query(UsageQuery, { slug })).organization, 'organization').usage),
  };
};
