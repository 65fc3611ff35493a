import { redirect } from '@sveltejs/kit';
import { signInPath } from '$lib/api/client';
import { signedInPerson } from '$lib/api/session';
import { loadOrganizations } from '$lib/frame/viewer';
import type { LayoutLoad } from './$types';

export const load: LayoutLoad = async ({ url, untrack }) => {
  const person =
    (await signedInPerson()) ??
    redirect(
      307,
      untrack(() => signInPath(url)),
    );
  return { person, organizations: await loadOrganizations() };
};
