import { gate, reasonsIn, stage } from './verdict.ts';
import type { GateResult, Problems, Reason, StageResult } from './verdict.ts';

/** 1 at or below the reference, else reference ÷ actual. Beating an exact solver asks for a review. */
export function costStage(cost: { actual: number; reference: number; reason: Reason }): StageResult {
  const { actual, reference, reason } = cost;
  if (actual < reference) return { score: 1, reviewFlag: `The cost ${actual} is below the reference ${reference}.` };
  return stage([actual > reference && reason], reference / actual);
}

/** The share of a plan of `size` items that was spared a needless change. */
export function stabilityStage({ size, needless }: { size: number; needless: Reason[] }): StageResult {
  return stage(needless, Math.max(0, 1 - needless.length / size));
}

/** Side results found ÷ (expected + unwanted), with a reason for each one missing or unwanted. */
export function outputsStage(outputs: { expected: number; missing: Reason[]; unwanted: Reason[] }): StageResult {
  const { expected, missing, unwanted } = outputs;
  return stage([...missing, ...unwanted], (expected - missing.length) / (expected + unwanted.length));
}

/** One part of a batch, such as a shift or an invoice. With any problem it is wrong or unhandled. */
export interface Part {
  problems: Problems;
}

/** The coverage gate of a batch: some part was done right. */
export function batchGate(parts: readonly Part[]): GateResult {
  if (parts.length === 0) return gate(['The batch has no parts.']);
  return gate(parts.some((part) => !reasonsIn(part.problems)) ? [] : parts.flatMap((part) => part.problems));
}

/** A stage of a batch: the mean over its parts, with 0 for each that is wrong or unhandled. */
export function batchStage<Item extends Part>(
  parts: readonly Item[],
  scorePart: (part: Item) => StageResult = () => ({ score: 1 }),
): StageResult {
  const results = parts.map((part) => (reasonsIn(part.problems) ? stage(part.problems) : scorePart(part)));
  const reasons = new Set(results.flatMap((result) => ('reasons' in result ? result.reasons : [])));
  const mean = results.reduce((sum, result) => sum + result.score, 0) / results.length;
  return { ...stage([...reasons], mean), reviewFlag: results.find((result) => result.reviewFlag)?.reviewFlag };
}
