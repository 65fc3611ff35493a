import { signedInPerson } from '$lib/api/session';
import type { PageLoad } from './$types';

export const load: PageLoad = async () => ({ person: await signedInPerson() });
