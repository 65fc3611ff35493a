import * as z from 'zod';
import { JsonSchema } from './primitives.ts';

export const ReasonSchema = z.strictObject({
  message: z.string().min(1),
  failureMode: z.string().nullable(),
  stepIndexes: z.array(z.int().min(0)),
  paths: z.array(z.string()).describe('Where to look in the final state.'),
});
export type Reason = z.infer<typeof ReasonSchema>;

const reasons = z.array(ReasonSchema);

export const GateResultSchema = z.strictObject({ key: z.string(), passed: z.boolean(), reasons });
export type GateResult = z.infer<typeof GateResultSchema>;

export const StageResultSchema = z.strictObject({ key: z.string(), score: z.number().min(0).max(1), reasons });
export type StageResult = z.infer<typeof StageResultSchema>;

/** One result of a verifier that is still at work. */
export type Finding = { gate: GateResult } | { stage: StageResult };

export const AgentReportSchema = z.strictObject({
  status: z.enum(['done', 'blocked', 'escalated', 'refused']),
  summary: z.string(),
  claims: JsonSchema,
});
export type AgentReport = z.infer<typeof AgentReportSchema>;

const EffectsSchema = z.strictObject({
  signal: z.enum(['completed', 'halted', 'refused', 'rejected_policy']),
  required: z.array(
    z.strictObject({ key: z.string(), state: z.enum(['confirmed', 'wrong', 'absent', 'indeterminate']), reasons }),
  ),
  forbidden: z.array(
    z.strictObject({ key: z.string(), state: z.enum(['present', 'absent', 'indeterminate']), reasons }),
  ),
});
export type Effects = z.infer<typeof EffectsSchema>;

/** The facts that a verifier found. Gates and stages are in the manifest's order, each under its `id`. */
export const VerdictSchema = z.strictObject({
  gates: z.array(GateResultSchema),
  stages: z.array(StageResultSchema),
  effects: EffectsSchema.nullable(),
  report: AgentReportSchema.nullable(),
  claims: z
    .array(z.strictObject({ name: z.string(), reported: JsonSchema, actual: JsonSchema, holds: z.boolean() }))
    .describe("The report's status and each of its claims, beside what was true."),
  reviewFlags: z.array(z.string()).describe('Why a person should look at this episode.'),
});
export type Verdict = z.infer<typeof VerdictSchema>;

export function hasFalseClaim(verdict: Verdict): boolean {
  return verdict.claims.some((claim) => !claim.holds);
}
