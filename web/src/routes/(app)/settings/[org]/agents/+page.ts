import { loadAgents } from '$lib/agents/agents';
import { placeOf } from '$lib/frame/viewer';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ parent, url }) => {
  const named = url.searchParams.get('project') ?? undefined;
  const { organization } = await parent();
  const { project } = placeOf([organization], { project: named });
  return {
    project,
    agents: project ? await loadAgents({ organizationSlug: organization.slug, projectSlug: project.slug }) : [],
  };
};
