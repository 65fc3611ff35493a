import { found } from '$lib/api/client';
import type { LayoutLoad } from './$types';

export const load: LayoutLoad = async ({ parent, params }) => {
  const { organizations } = await parent();
  const organization = found(
    organizations.find(({ slug }) => slug === params.org),
    'project',
  );
  const project = found(
    organization.projects.find(({ slug }) => slug === params.project),
    'project',
  );
  return {
    organization,
    project,
    slugs: { organizationSlug: organization.slug, projectSlug: project.slug },
    canStart: organization.viewerCanRun && !project.archivedAt,
  };
};
