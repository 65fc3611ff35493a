import * as z from 'zod';
import type { RequestContext } from '../platform/caller.ts';
import type { Invitation, Organization } from '../platform/database.ts';
import { hashToken, newId, newToken } from '../platform/ids.ts';
import type { Page } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { notFound, parseFields, Refusal } from '../platform/refusal.ts';
import { accessOfMember, covers, requireOrganizationRole, type TenantContext } from './access.ts';
import { audit } from './audit.service.ts';
import { grantable, type AccessInput } from './member.service.ts';

const VALID_MS = 7 * 24 * 60 * 60 * 1000;

export const EmailSchema = z.string().trim().toLowerCase().pipe(z.email('must be an email address').max(254));

export function listInvitations(ctx: TenantContext, { take, after }: Page): Promise<Invitation[]> {
  requireOrganizationRole(ctx, 'ADMIN');
  const where = { id: { lt: after }, expiresAt: { gt: new Date() } };
  return ctx.db((tx) => tx.invitation.findMany({ where, orderBy: { id: 'desc' }, take }));
}

export function createInvitation(
  ctx: TenantContext,
  publicUrl: string,
  input: AccessInput & { email: string },
): Promise<{ invitation: Invitation; link: string }> {
  return ctx.db(async (tx) => {
    const access = await grantable(ctx, tx, input);
    const { email } = parseFields(z.object({ email: EmailSchema }), input);
    if (await tx.member.findFirst({ where: { user: { email } } })) {
      throw new Refusal('ALREADY_EXISTS', `${email} is already a member.`, ['email']);
    }
    const token = newToken('gwi1');
    await tx.invitation.deleteMany({ where: { email } });
    const invitation = await tx.invitation.create({
      data: {
        id: newId('invitation', ctx.organizationId),
        email,
        ...access,
        tokenHash: hashToken(token),
        createdById: ctx.caller.userId,
        expiresAt: new Date(Date.now() + VALID_MS),
      },
    });
    await audit(ctx, tx, 'invitation.create', email, accessOfMember(access));
    // A browser does not send the fragment, so the token reaches no proxy's log.
    return { invitation, link: `${publicUrl}/join#${new URLSearchParams({ token, email }).toString()}` };
  });
}

export function revokeInvitation(ctx: TenantContext, id: string): Promise<void> {
  requireOrganizationRole(ctx, 'ADMIN');
  return ctx.db(async (tx) => {
    const invitation = await tx.invitation.findUnique({ where: { id } });
    if (!invitation) throw notFound('invitation');
    await tx.invitation.delete({ where: { id } });
    await audit(ctx, tx, 'invitation.revoke', invitation.email);
  });
}

export function findInvitation(platform: Platform, token: string, email: string): Promise<Invitation | null> {
  return platform.system.invitation.findFirst({
    where: { tokenHash: hashToken(token), email: email.toLowerCase(), expiresAt: { gt: new Date() } },
  });
}

export async function acceptInvitation({ platform, caller }: RequestContext, token: string): Promise<Organization> {
  if (caller.keyId) throw new Refusal('FORBIDDEN', 'A key cannot join an organization. Sign in first.');
  const { email } = await platform.system.user.findUniqueOrThrow({ where: { id: caller.userId } });
  const gone = new Refusal('NOT_FOUND', `This invitation has expired, was used or withdrawn, or is not for ${email}.`, [
    'token',
  ]);
  const invitation = await findInvitation(platform, token, email);
  if (!invitation) throw gone;

  const { id, organizationId, role, allProjects, projectIds } = invitation;
  const organization = await platform.tenant(organizationId).db(async (tx) => {
    // Someone who has since been removed must not get back in through an invitation that they made.
    const inviter = await tx.member.findFirst({ where: { userId: invitation.createdById } });
    if (!inviter || !covers(accessOfMember(inviter), accessOfMember(invitation))) throw gone;
    if ((await tx.invitation.deleteMany({ where: { id } })).count === 0) throw gone;
    const data = { id: newId('member', organizationId), userId: caller.userId, role, allProjects, projectIds };
    await tx.member.create({ data });
    await audit({ organizationId, caller }, tx, 'member.join', email, accessOfMember(invitation));
    return tx.organization.findFirstOrThrow();
  });
  caller.access.set(organizationId, accessOfMember(invitation));
  return organization;
}
