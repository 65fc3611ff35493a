import { request } from './client';

export interface Person {
  name: string;
  email: string;
}

export async function signedInPerson(): Promise<Person | null> {
  return (await request<{ user: Person } | null>('/api/auth/get-session'))?.user ?? null;
}

/** Loads the page afresh, so that nothing of this person stays in memory or on a socket. */
export async function signOut(): Promise<void> {
  await request('/api/auth/sign-out', {});
  location.assign('/sign-in');
}
