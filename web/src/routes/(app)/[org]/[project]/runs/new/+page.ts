import { error } from '@sveltejs/kit';
import { loadAgents } from '$lib/agents/agents';
import { loadCatalog } from '$lib/catalog/catalog';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ parent }) => {
  const { slugs, organization, canStart } = await parent();
  if (!organization.viewerCanRun) error(403, 'Your role can read results, but cannot start a run.');
  if (!canStart) error(403, 'An archived project takes no new run.');
  const [catalog, agents] = await Promise.all([loadCatalog(slugs), loadAgents(slugs)]);
  return { catalog, agents };
};
