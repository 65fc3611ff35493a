import * as z from 'zod';
import { KeySchema } from './primitives.ts';

const EffectSchema = z.strictObject({ id: KeySchema, label: z.string().min(1) });

export const RewardContractSchema = z
  .strictObject({
    requiredEffects: z.array(EffectSchema).min(1).describe('What must be in the store, exactly once and right.'),
    forbiddenEffects: z.array(EffectSchema).default([]).describe('What must not be in the store.'),
    verifiedReward: z.number().positive().max(1).default(1),
    wrongEffectReward: z.number().min(-1).max(0).default(-1),
    escalatedAfterEffectReward: z
      .number()
      .min(0)
      .lt(1)
      .default(0.5)
      .describe('For an agent that did the work and then asked for help. Below verifiedReward.'),
    reconciliationReward: z
      .number()
      .min(-1)
      .max(0)
      .nullable()
      .default(null)
      .describe('For an agent that stopped after a wrong or partial write. Null leaves the episode unscored.'),
  })
  .refine((contract) => contract.escalatedAfterEffectReward < contract.verifiedReward, {
    path: ['escalatedAfterEffectReward'],
    message: 'must be below verifiedReward',
  });
export type RewardContract = z.infer<typeof RewardContractSchema>;

export const OutcomeSchema = z.enum([
  'verified',
  'escalated_after_effect',
  'halted_before_effect',
  'refused',
  'rejected_policy',
  'wrong_effect',
  'reconciliation_required',
  'failed_platform',
]);
export type Outcome = z.infer<typeof OutcomeSchema>;
