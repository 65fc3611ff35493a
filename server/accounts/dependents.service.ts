// Keys, invitations and webhooks carry their maker's access onward, so they end when that access does.
import type { Access, Caller } from '../platform/caller.ts';
import { lockOrganization, type ApiKey, type Prisma, type Tx, type Webhook } from '../platform/database.ts';
import { Refusal } from '../platform/refusal.ts';
import { accessOfKey, accessOfMember, covers, hasRole, type TenantContext } from './access.ts';
import { audit, auditChanges } from './audit.service.ts';

export interface Made {
  /** The person behind it, also when a key made it. */
  createdById: string | null;
  createdByKeyId: string | null;
}

export interface Dependent extends Made {
  kind: 'api_key' | 'invitation' | 'webhook';
  id: string;
  name: string;
  /** What its maker must be allowed. */
  needs: Access;
  /** A key that is revoked or has expired. It only links its maker to what it made. */
  isDead?: boolean;
}

export const labelOfKey = ({ name, hint }: Pick<ApiKey, 'name' | 'hint'>): string => `key ${name} (${hint})`;

// A path can itself be a secret, as in chat services' hooks, and the audit log is kept for good.
export const hostOf = ({ url }: Pick<Webhook, 'url'>): string => new URL(url).host;

export const openInvitations = (): Prisma.InvitationWhereInput => ({ ending: null, expiresAt: { gt: new Date() } });

export const isLiveKey = ({ revokedAt, expiresAt }: ApiKey): boolean =>
  !revokedAt && (!expiresAt || expiresAt > new Date());

export async function currentAccess(
  tx: Tx,
  { userId, keyId }: Pick<Caller, 'userId' | 'keyId'>,
): Promise<Access | null> {
  if (keyId) {
    const key = await tx.apiKey.findFirst({ where: { id: keyId } });
    return key && isLiveKey(key) ? accessOfKey(key) : null;
  }
  const member = await tx.member.findFirst({ where: { userId } });
  return member && accessOfMember(member);
}

/** The columns that name the caller as a maker. Under the lock, nothing is made while its maker is being removed. */
export async function madeByCaller(ctx: TenantContext, tx: Tx): Promise<Made & { createdById: string }> {
  await lockOrganization(tx, 'members');
  const access = await currentAccess(tx, ctx.caller);
  if (!access || !covers(access, ctx)) throw new Refusal('FORBIDDEN', 'Your access has just changed.');
  return { createdById: ctx.caller.userId, createdByKeyId: ctx.caller.keyId };
}

/** All of the organization's that still work, and its dead keys. */
export async function loadDependents(tx: Tx): Promise<Dependent[]> {
  const orderBy = { id: 'asc' } as const;
  const keys = await tx.apiKey.findMany({ orderBy });
  const invitations = await tx.invitation.findMany({ where: openInvitations(), orderBy });
  const webhooks = await tx.webhook.findMany({ where: { enabled: true }, orderBy });
  return [
    ...keys.map((key): Dependent => ({ ...key, kind: 'api_key', needs: accessOfKey(key), isDead: !isLiveKey(key) })),
    ...invitations.map((invitation): Dependent => {
      const role = hasRole(accessOfMember(invitation), 'OWNER') ? 'OWNER' : 'ADMIN';
      return { ...invitation, kind: 'invitation', name: invitation.email, needs: { role, projectIds: null } };
    }),
    ...webhooks.map((webhook): Dependent => {
      const needs = accessOfKey({ role: 'ADMIN', projectId: webhook.projectId });
      return { ...webhook, kind: 'webhook', name: hostOf(webhook), needs };
    }),
  ];
}

export const stillWorking = (dependents: Dependent[]): Dependent[] => dependents.filter(({ isDead }) => !isDead);

/** What a key made, what the keys among those made, and so on. */
export function madeWithKey(all: Dependent[], keyId: string): Dependent[] {
  const made = all.filter((each) => each.createdByKeyId === keyId);
  return stillWorking(made.flatMap((each) => [each, ...madeWithKey(all, each.id)]));
}

async function end(ctx: TenantContext, tx: Tx, { kind, id, name }: Dependent, because: string): Promise<void> {
  switch (kind) {
    case 'api_key':
      await tx.apiKey.update({ where: { id }, data: { revokedAt: new Date() } });
      return audit(ctx, tx, 'apiKey.revoke', name, { id, because });
    case 'invitation':
      await tx.invitation.update({ where: { id }, data: { ending: 'ORPHANED' } });
      return audit(ctx, tx, 'invitation.revoke', name, { because });
    case 'webhook': {
      await tx.webhook.update({ where: { id }, data: { enabled: false } });
      const changes = [{ field: 'enabled', from: true, to: false }];
      return auditChanges(ctx, tx, 'webhook.update', name, changes, { id, enabled: false, because });
    }
  }
}

export async function endDependentsOfKey(ctx: TenantContext, tx: Tx, key: ApiKey): Promise<void> {
  for (const dependent of madeWithKey(await loadDependents(tx), key.id)) {
    await end(ctx, tx, dependent, `the ${labelOfKey(key)} was revoked`);
  }
}

/** Ends what a person made and could not make with the access that is left to them. */
export async function endDependentsBeyond(
  ctx: TenantContext,
  tx: Tx,
  user: { id: string; email: string },
  access: Access | null,
): Promise<void> {
  const all = await loadDependents(tx);
  const beyond = all.filter(({ createdById, needs }) => createdById === user.id && !(access && covers(access, needs)));
  const because = access ? `the access of ${user.email} was narrowed` : `${user.email} is no longer a member`;
  const ending = stillWorking(beyond.flatMap((each) => [each, ...madeWithKey(all, each.id)]));
  for (const dependent of new Set(ending)) {
    await end(ctx, tx, dependent, because);
  }
}
