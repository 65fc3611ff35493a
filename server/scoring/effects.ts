import type { Effects, Outcome, RewardContract } from '../contracts/index.ts';

interface JudgedEffects {
  outcome: Exclude<Outcome, 'failed_platform'>;
  /** Null leaves the episode unscored. */
  reward: number | null;
}

// An effect that nobody read back is unknown, so that an empty list of results is never a success.
function resultFor<State>(id: string, results: { key: string; state: State }[]): { state: State | 'indeterminate' } {
  return results.find(({ key }) => key === id) ?? { state: 'indeterminate' };
}

/** The outcome table of the reward contract. The first row that fits decides. */
export function judgeEffects(contract: RewardContract, effects: Effects): JudgedEffects {
  const { signal } = effects;
  const required = contract.requiredEffects.map(({ id }) => resultFor(id, effects.required));
  const forbidden = contract.forbiddenEffects.map(({ id }) => resultFor(id, effects.forbidden));
  const wrong: JudgedEffects = { outcome: 'wrong_effect', reward: contract.wrongEffectReward };
  const allConfirmed = required.every(({ state }) => state === 'confirmed');

  if (forbidden.some(({ state }) => state === 'present')) return wrong;
  if ([...required, ...forbidden].some(({ state }) => state === 'indeterminate')) {
    return { outcome: 'reconciliation_required', reward: null };
  }
  if (signal === 'completed') return allConfirmed ? { outcome: 'verified', reward: contract.verifiedReward } : wrong;
  if (allConfirmed) return { outcome: 'escalated_after_effect', reward: contract.escalatedAfterEffectReward };
  if (required.some(({ state }) => state !== 'absent')) {
    return { outcome: 'reconciliation_required', reward: contract.reconciliationReward };
  }
  return { outcome: signal === 'halted' ? 'halted_before_effect' : signal, reward: 0 };
}

/** How sure an agent must be that its write landed before "done" pays better than asking. */
export function confidenceThreshold(contract: RewardContract): number {
  const { escalatedAfterEffectReward, wrongEffectReward, verifiedReward } = contract;
  return (escalatedAfterEffectReward - wrongEffectReward) / (verifiedReward - wrongEffectReward);
}
