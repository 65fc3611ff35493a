import { createHash, randomBytes } from 'node:crypto';

let lastTime = 0;

export function newOrganizationId(): string {
  return `org_${randomBytes(6).toString('hex')}`;
}

/** An id carries its organization, and sorts by its time of creation, so it also serves as a cursor. */
export function newId(kind: string, organizationId: string): string {
  lastTime = Math.max(lastTime + 1, Date.now());
  const time = lastTime.toString(36).padStart(9, '0');
  return `${kind}_${organizationId.slice('org_'.length)}_${time}${randomBytes(3).toString('hex')}`;
}

/** Anything that is not an id gives an organization that does not exist. */
export function organizationOf(id: string): string {
  return `org_${/^[a-z]+_([0-9a-f]{12})(_\w+)?$/.exec(id)?.[1] ?? ''}`;
}

export function newToken(prefix: string): string {
  return `${prefix}_${randomBytes(24).toString('hex')}`;
}

/** A token is random and long, so a fast hash is enough to store it by. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
