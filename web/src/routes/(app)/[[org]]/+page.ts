import { redirect } from '@sveltejs/kit';
import { found } from '$lib/api/client';
import { placeOf } from '$lib/frame/viewer';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ parent, params }) => {
  const { organizations } = await parent();
  if (params.org)
    found(
      organizations.find(({ slug }) => slug === params.org),
      'organization',
    );
  const { organization, project } = placeOf(organizations, params);
  if (!organization) redirect(307, '/account');
  redirect(307, project ? `/${organization.slug}/${project.slug}` : `/settings/${organization.slug}/projects`);
};
