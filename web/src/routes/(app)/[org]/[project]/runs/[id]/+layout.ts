import { found, query } from '$lib/api/client';
import { refreshable } from '$lib/api/fresh.svelte';
import { RunQuery } from '$lib/runs/report';
import type { LayoutLoad } from './$types';

export const load: LayoutLoad = async ({ parent, params: { id } }) => {
  const { project } = await parent();
  return {
    run: await refreshable(async () => {
      const { run } = await query(RunQuery, { id });
      return found(run?.project.id === project.id ? run : null, 'run');
    }),
  };
};
