import { loadCatalog } from '$lib/catalog/catalog';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ parent }) => ({ catalog: await loadCatalog((await parent()).slugs) });
