import { found } from '$lib/api/client';
import type { LayoutLoad } from './$types';

export const load: LayoutLoad = async ({ parent, params }) => {
  const { organizations } = await parent();
  return {
    organization: found(
      organizations.find(({ slug }) => slug === params.org),
      'organization',
    ),
  };
};
