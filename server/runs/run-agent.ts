import { AgentSettingsSchema } from '../contracts/index.ts';
import { asJson, type AgentKind, type Prisma, type Tx } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/refusal.ts';
import { digestOf } from '../scoring/index.ts';

export interface AgentChoice {
  agentKind?: AgentKind | null;
  baseline?: string | null;
  agentId?: string | null;
  agentLabel?: string | null;
}

/** The columns of a run that say who plays it. */
export type RunAgent = Pick<
  Prisma.RunUncheckedCreateInput,
  'agentKind' | 'agentLabel' | 'agentDigest' | 'baseline' | 'agentId' | 'agentSettings' | 'sealedKey' | 'concurrency'
>;

const invalid = (field: keyof AgentChoice, message: string): Refusal => new Refusal('INVALID_INPUT', message, [field]);

function identity(agentKind: AgentKind, agentLabel: string, settings: unknown = null): RunAgent {
  return { agentKind, agentLabel, agentDigest: digestOf({ kind: agentKind, label: agentLabel, settings }) };
}

function scripted(baseline: string): RunAgent {
  const ownKind = (['ORACLE', 'NOP'] as const).find((kind) => kind.toLowerCase() === baseline);
  return { ...identity(ownKind ?? 'BASELINE', baseline), baseline };
}

async function modelAgent(tx: Tx, where: Prisma.AgentWhereInput, missing: Refusal): Promise<RunAgent> {
  const agent = await tx.agent.findFirst({ where });
  if (!agent) throw missing;
  const settings = AgentSettingsSchema.parse(agent.settings);
  // Prices do not change what an agent does, so correcting one does not make it another agent.
  const { inputPricePerMillion, outputPricePerMillion, ...behaviour } = settings;
  const { id, sealedKey, concurrency } = agent;
  return {
    ...identity(agent.kind, agent.name, behaviour),
    agentId: id,
    agentSettings: asJson(settings),
    sealedKey,
    concurrency,
  };
}

async function agentOf(
  tx: Tx,
  projectId: string,
  { agentKind, baseline, agentId, agentLabel }: AgentChoice,
): Promise<RunAgent> {
  if ([baseline, agentId, agentLabel].filter(Boolean).length > 1) {
    throw invalid('agentKind', 'Give only one of baseline, agentId and agentLabel.');
  }
  if (baseline) return scripted(baseline);
  if (agentId) return modelAgent(tx, { projectId, id: agentId }, notFound('agent', 'agentId'));
  if (agentLabel) return identity('EXTERNAL', agentLabel);
  switch (agentKind) {
    case 'BASELINE':
      throw invalid('baseline', 'BASELINE needs the name of one, such as "sloppy".');
    case 'EXTERNAL':
      throw invalid('agentLabel', "EXTERNAL needs the agent's name for reports.");
    case 'AGENT':
    case 'MULTI_AGENT': {
      const message = `The project has no agent of the kind ${agentKind.toLowerCase()}. Add one under Settings, or with agentCreate.`;
      return modelAgent(
        tx,
        { projectId, kind: agentKind, isDefault: true },
        new Refusal('NO_AGENT', message, ['agentKind']),
      );
    }
    default:
      return scripted(agentKind === 'NOP' ? 'nop' : 'oracle');
  }
}

export async function chooseAgent(tx: Tx, projectId: string, choice: AgentChoice): Promise<RunAgent> {
  const agent = await agentOf(tx, projectId, choice);
  const { agentKind } = choice;
  if (agentKind && agentKind !== agent.agentKind && !(agentKind === 'BASELINE' && agent.baseline)) {
    throw invalid(
      'agentKind',
      `agentKind is ${agentKind}, but the other fields name an agent of the kind ${agent.agentKind}.`,
    );
  }
  return agent;
}
