import type { TenantContext } from '../../accounts/index.ts';
import { AgentSettingsSchema } from '../../contracts/index.ts';
import type { Run as RunRow, Tx } from '../../platform/database.ts';
import { Refusal } from '../../platform/refusal.ts';
import { defineAgent } from '../agents/agent.service.ts';
import { roleAgentSecrets } from '../agents/role-agents.ts';
import type { Run } from '../run.service.ts';

export interface RetrySecrets {
  apiKey?: string | null;
  headers?: unknown;
}

/** A run's secrets are erased when it ends, so a retry takes them from the stored agent, or else from its caller. */
export async function secretsForRetry(
  ctx: TenantContext,
  tx: Tx,
  source: Run,
  given: RetrySecrets,
): Promise<Partial<Pick<RunRow, 'sealedKey' | 'sealedHeaders'>>> {
  if (!source.agentSettings) return {};
  const settings = AgentSettingsSchema.parse(source.agentSettings);
  const { apiKey, headers } = given;
  const fresh = defineAgent(ctx, source.agentKind, { ...settings, name: source.agentLabel, apiKey, headers });

  const kept = source.agentId ? await roleAgentSecrets(tx, { agentId: source.agentId, settings }) : null;
  const sealedHeaders = kept?.sealedHeaders ?? fresh.sealedHeaders;
  if (settings.headerNames.length > 0 && !sealedHeaders) {
    const message = `The run sent the headers ${settings.headerNames.join(', ')}, which were erased when it ended. Give them again.`;
    throw new Refusal('INVALID_INPUT', message, ['headers']);
  }
  // A stored agent that has no key must not be sent one that the caller happens to have.
  return { sealedKey: (kept ?? fresh).sealedKey, sealedHeaders };
}
