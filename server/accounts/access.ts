import * as z from 'zod';
import { cleanText } from '../contracts/index.ts';
import type { Access, Caller, RequestContext } from '../platform/caller.ts';
import type { Role } from '../platform/database.ts';
import { organizationOf } from '../platform/ids.ts';
import type { Tenant } from '../platform/platform.ts';
import { notFound, Refusal } from '../platform/refusal.ts';

export const NameSchema = z.string().trim().min(1).max(100).transform(cleanText);

/** A caller inside one organization. Every service function takes one. */
export interface TenantContext extends Tenant, Access {
  caller: Caller;
}

/** The lowest first. */
export const ROLES: readonly Role[] = ['VIEWER', 'ANALYST', 'ADMIN', 'OWNER'];

/** Enters the organization that an id belongs to. To an outsider, the `thing` with that id does not exist. */
export function scope(
  { platform, caller }: RequestContext,
  id: string,
  thing = 'organization',
  field = 'id',
): TenantContext {
  const organizationId = organizationOf(id);
  const access = caller.access.get(organizationId);
  if (!access) throw notFound(thing, field);
  return { ...platform.tenant(organizationId), ...access, caller };
}

export function hasRole(access: Access, role: Role): boolean {
  return ROLES.indexOf(access.role) >= ROLES.indexOf(role);
}

export function requireRole(ctx: TenantContext, role: Role): void {
  if (hasRole(ctx, role)) return;
  throw new Refusal('FORBIDDEN', `This needs the role ${role.toLowerCase()}; yours is ${ctx.role.toLowerCase()}.`);
}

/** For what touches the whole organization, and so would let a limited member reach past their projects. */
export function requireOrganizationRole(ctx: TenantContext, role: Role): void {
  requireRole(ctx, role);
  if (ctx.projectIds) throw new Refusal('FORBIDDEN', 'This needs access to every project of the organization.');
}

/** Whether `held` allows all that `wanted` does. */
export function covers(held: Access, wanted: Access): boolean {
  const { projectIds } = held;
  return (
    hasRole(held, wanted.role) && (!projectIds || (wanted.projectIds?.every((id) => projectIds.includes(id)) ?? false))
  );
}

/** A filter on a project's id that keeps those which the caller may see. */
export function visibleProjects({ projectIds }: Access): { in: string[] } | undefined {
  return projectIds ? { in: projectIds } : undefined;
}

export function accessOfMember(member: { role: Role; allProjects: boolean; projectIds: string[] }): Access {
  return { role: member.role, projectIds: member.allProjects ? null : member.projectIds };
}

export function accessOfKey(key: { role: Role; projectId: string | null }): Access {
  return { role: key.role, projectIds: key.projectId ? [key.projectId] : null };
}
