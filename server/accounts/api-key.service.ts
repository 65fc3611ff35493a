import * as z from 'zod';
import type { Access } from '../platform/caller.ts';
import type { ApiKey, Prisma, Role, Tx } from '../platform/database.ts';
import { hashToken, newId, newToken } from '../platform/ids.ts';
import type { Page } from '../platform/paging.ts';
import { notFound, parseFields, Refusal } from '../platform/refusal.ts';
import {
  accessOfKey,
  covers,
  hasRole,
  NameSchema,
  requireRole,
  visibleProjects,
  type TenantContext,
} from './access.ts';
import { audit } from './audit.service.ts';
import { getProject } from './project.service.ts';

const KeyFieldsSchema = z.object({
  name: NameSchema,
  expiresAt: z
    .date()
    .refine((date) => date > new Date(), 'must be in the future')
    .nullish(),
});

function manageableKeys(ctx: TenantContext): Prisma.ApiKeyWhereInput {
  requireRole(ctx, 'ANALYST');
  return { projectId: visibleProjects(ctx), createdById: hasRole(ctx, 'ADMIN') ? undefined : ctx.caller.userId };
}

export function listApiKeys(ctx: TenantContext, { take, after }: Page): Promise<ApiKey[]> {
  const where = { ...manageableKeys(ctx), id: { lt: after } };
  return ctx.db((tx) => tx.apiKey.findMany({ where, orderBy: { id: 'desc' }, take }));
}

export function createApiKey(
  ctx: TenantContext,
  input: { name: string; role: Role; projectId?: string | null; expiresAt?: Date | null },
): Promise<{ apiKey: ApiKey; secret: string }> {
  requireRole(ctx, 'ANALYST');
  const fields = { ...parseFields(KeyFieldsSchema, input), role: input.role, projectId: input.projectId ?? null };
  return ctx.db(async (tx) => {
    if (fields.projectId !== null) await getProject(ctx, tx, fields.projectId);
    if (!covers(ctx, accessOfKey(fields))) {
      throw new Refusal('FORBIDDEN', 'A key cannot have a higher role, or more projects, than you have.', ['role']);
    }
    const parent = ctx.caller.keyId ? await tx.apiKey.findUnique({ where: { id: ctx.caller.keyId } }) : null;
    if (parent?.expiresAt && !(fields.expiresAt && fields.expiresAt <= parent.expiresAt)) {
      throw new Refusal('FORBIDDEN', 'A key cannot outlast the key that makes it.', ['expiresAt']);
    }
    const secret = newToken('gwk1');
    const apiKey = await tx.apiKey.create({
      data: {
        id: newId('key', ctx.organizationId),
        ...fields,
        secretHash: hashToken(secret),
        hint: `${secret.slice(0, 9)}…`,
        createdById: ctx.caller.userId,
      },
    });
    await audit(ctx, tx, 'apiKey.create', apiKey.name, { id: apiKey.id, ...accessOfKey(apiKey) });
    return { apiKey, secret };
  });
}

async function revoke(ctx: TenantContext, tx: Tx, { id, name }: ApiKey): Promise<ApiKey> {
  await audit(ctx, tx, 'apiKey.revoke', name, { id });
  return tx.apiKey.update({ where: { id }, data: { revokedAt: new Date() } });
}

export function revokeApiKey(ctx: TenantContext, id: string): Promise<ApiKey> {
  const where = { ...manageableKeys(ctx), id };
  return ctx.db(async (tx) => {
    const key = await tx.apiKey.findFirst({ where });
    if (!key) throw notFound('key');
    requireRole(ctx, key.role);
    return key.revokedAt ? key : revoke(ctx, tx, key);
  });
}

/** A person who loses access must not keep it through a key that they made. */
export async function revokeKeysBeyond(
  ctx: TenantContext,
  tx: Tx,
  userId: string,
  access: Access | null,
): Promise<void> {
  for (const key of await tx.apiKey.findMany({ where: { createdById: userId, revokedAt: null } })) {
    if (!access || !covers(access, accessOfKey(key))) await revoke(ctx, tx, key);
  }
}
