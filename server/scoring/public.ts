// The package's `gatewright/scoring`. Whatever is listed here is kept for good.
export { digestOf } from './digest.ts';
export { confidenceThreshold, judgeEffects } from './effects.ts';
export { isSignedBy } from './receipts.ts';
export { scoreVerdict, type ScoringRules } from './recipes.ts';
export type { Rate, Reliability } from './statistics.ts';
export { summarizeTrials, type TrialResult, type TrialSummary } from './summary.ts';
