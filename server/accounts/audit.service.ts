import { asJson, type AuditEntry, type Tx } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import type { Page } from '../platform/paging.ts';
import { requireOrganizationRole, type TenantContext } from './access.ts';

/** Written in the transaction of the change itself, so that there is never one without the other. */
export async function audit(
  { organizationId, caller }: { organizationId: string; caller: { label: string } },
  tx: Tx,
  action: `${string}.${string}`,
  subject: string,
  details: object = {},
): Promise<void> {
  await tx.auditEntry.create({
    data: { id: newId('audit', organizationId), actor: caller.label, action, subject, details: asJson(details) },
  });
}

export function listAuditEntries(ctx: TenantContext, { take, after }: Page): Promise<AuditEntry[]> {
  requireOrganizationRole(ctx, 'ADMIN');
  return ctx.db((tx) => tx.auditEntry.findMany({ where: { id: { lt: after } }, orderBy: { id: 'desc' }, take }));
}
