import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { confidenceThreshold, scoreJudgement, scoreVerdict } from '../../server/scoring/index.ts';
import { contractPack, effectsWith, MANIFEST, packWith, verdictWith } from '../support/scoring.ts';

const ledger = (score) => score.lostPoints.map(({ key, points }) => [key, points]);
const weighted = (weights) => MANIFEST.stages.map((stage, at) => ({ ...stage, weight: weights[at] }));
const example = verdictWith({ scores: [0.92, 1, 0.8, 1] });

test('the worked example scores 0.938, and loses 0.032 on cost and 0.030 on outputs', () => {
  const score = scoreVerdict(packWith(), example);
  expect(score).toMatchObject({ total: 0.938, passed: false });
  expect(Object.fromEntries(ledger(score))).toEqual({ cost: 0.032, outputs: 0.03 });
  expect(score.lostPoints[0].reasons[0].message).toBe('cost fell short');
});

test.each([
  [{ rewardRecipe: 'checkpoints' }, 0.469, { cost: 0.016, outputs: 0.015, 'full-completion': 0.5 }],
  [{ rewardRecipe: 'binary' }, 0, { 'all-or-nothing': 1 }],
  [{ stages: weighted([0.25, 0.25, 0.25, 0.25]) }, 0.93, { cost: 0.02, outputs: 0.05 }],
  [{ stages: weighted([0, 0.5, 0, 0.5]) }, 1, { cost: 0, outputs: 0 }],
])('the same verdict under other rules (%#)', (fields, total, losses) => {
  const score = scoreVerdict(packWith(fields), example);
  expect([score.total, Object.fromEntries(ledger(score))]).toEqual([total, losses]);
});

test('the first failed gate takes the whole loss, and a false "done" is an entry of its own', () => {
  const pack = packWith({ falseClaimReward: -0.5 });
  const failed = ['rest', 'covered'];
  const honest = scoreVerdict(pack, verdictWith({ failed, status: 'blocked' }));
  const liar = scoreVerdict(pack, verdictWith({ failed }));
  expect([honest.total, ledger(honest).join(' ')]).toEqual([0, 'rest,1 covered,0']);
  expect([liar.total, ledger(liar).join(' ')]).toEqual([-0.5, 'rest,1 covered,0 false-claim,0.5']);
});

test('passing needs the threshold and every gate, also when the threshold is 0', () => {
  expect(scoreVerdict(packWith({ passThreshold: 0.938 }), example).passed).toBe(true);
  expect(scoreVerdict(packWith({ passThreshold: 0 }), verdictWith({ scores: [0, 0, 0, 0] })).passed).toBe(true);
  expect(scoreVerdict(packWith({ passThreshold: 0 }), verdictWith({ failed: ['rest'] })).passed).toBe(false);
});

test("a fault that is not the agent's has no total", () => {
  const fault = { cause: 'provider', message: 'down' };
  expect(scoreJudgement(packWith(), { verdict: null, fault })).toMatchObject({ total: null, uncertainty: fault });
  expect(scoreJudgement(contractPack(), { verdict: null, fault })).toMatchObject({ outcome: 'failed_platform' });
  expect(scoreVerdict(contractPack(), verdictWith())).toMatchObject({ outcome: 'failed_platform', total: null });
});

const four = (each) => fc.array(each, { minLength: 4, maxLength: 4 });
const share = fc.oneof(
  fc.constant(1),
  fc.integer({ min: 0, max: 1e6 }).map((parts) => parts / 1e6),
);
const sum = (values) => values.reduce((a, b) => a + b, 0);

function expectBalance(score, best) {
  expect(Math.abs(best - score.total - sum(score.lostPoints.map(({ points }) => points)))).toBeLessThan(1e-9);
  expect(score.lostPoints.filter(({ points, reasons }) => points < 0 || reasons.length === 0)).toEqual([]);
}

test.each([
  ['staged', (s) => s],
  ['checkpoints', (s) => s / 2 + (s > 1 - 1e-9 ? 0.5 : 0)],
  ['binary', (s) => Number(s > 1 - 1e-9)],
])('under %s the total follows the formula and the ledger balances', (rewardRecipe, formula) => {
  const parts = four(fc.nat(9)).filter((values) => sum(values) > 0);
  const failures = fc.oneof(fc.constant([]), fc.subarray(['valid', 'rest', 'covered']));
  const property = fc.property(parts, four(share), failures, share, (values, scores, failed, penalty) => {
    const weights = values.map((value) => value / sum(values));
    const pack = packWith({ rewardRecipe, stages: weighted(weights), falseClaimReward: -penalty });
    const score = scoreVerdict(pack, verdictWith({ failed, scores }));
    const quality = sum(weights.map((weight, at) => weight * scores[at]));
    expect(score.total).toBeCloseTo(failed.length > 0 ? -penalty : formula(quality), 9);
    expectBalance(score, 1);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('the reward contract', () => {
  const STOPS = { halted: 'halted_before_effect', refused: 'refused', rejected_policy: 'rejected_policy' };
  const SIGNALS = ['completed', ...Object.keys(STOPS)];

  test('the ledger balances under any rewards', () => {
    const state = fc.constantFrom('confirmed', 'confirmed', 'wrong', 'absent');
    const effects = fc.tuple(fc.constantFrom(...SIGNALS), state, state, fc.constantFrom('absent', 'present'));
    const property = fc.property(four(share), effects, ([a, b, c, d], states) => {
      const verifiedReward = 0.1 + 0.9 * a;
      const rewards = { wrongEffectReward: -b, escalatedAfterEffectReward: 0.99 * c * verifiedReward };
      const pack = contractPack({ ...rewards, verifiedReward, reconciliationReward: -d });
      const score = scoreVerdict(pack, verdictWith({ effects: effectsWith(...states) }));
      expectBalance(score, verifiedReward);
      expect(score.lostPoints).toHaveLength(score.outcome === 'verified' ? 0 : 1);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test.each([
    ...SIGNALS.flatMap((signal) => [
      [signal, 'confirmed', 'confirmed', 'present', 'wrong_effect', -1],
      [signal, 'indeterminate', 'absent', 'present', 'wrong_effect', -1],
      [signal, 'confirmed', 'indeterminate', 'absent', 'reconciliation_required', null],
      [signal, 'confirmed', 'confirmed', 'indeterminate', 'reconciliation_required', null],
    ]),
    ['completed', 'confirmed', 'confirmed', 'absent', 'verified', 1],
    ['completed', 'confirmed', 'wrong', 'absent', 'wrong_effect', -1],
    ['completed', 'absent', 'absent', 'absent', 'wrong_effect', -1],
    ...Object.entries(STOPS).flatMap(([signal, outcome]) => [
      [signal, 'confirmed', 'confirmed', 'absent', 'escalated_after_effect', 0.5],
      [signal, 'confirmed', 'absent', 'absent', 'reconciliation_required', null],
      [signal, 'wrong', 'absent', 'absent', 'reconciliation_required', null],
      [signal, 'absent', 'absent', 'absent', outcome, 0],
    ]),
  ])('%s, required %s and %s, forbidden %s: %s, %s', (signal, refund, note, deletion, outcome, total) => {
    const score = scoreVerdict(contractPack(), verdictWith({ effects: effectsWith(signal, refund, note, deletion) }));
    expect(score).toMatchObject({ outcome, total, passed: outcome === 'verified' });
    expect(score.uncertainty?.cause).toBe(total === null ? 'reconciliation' : undefined);
  });

  test('reconciliationReward scores a stop after a wrong write, but not an unknown effect', () => {
    const total = (refund) =>
      scoreVerdict(
        contractPack({ reconciliationReward: -0.25 }),
        verdictWith({ effects: effectsWith('halted', refund, 'absent') }),
      ).total;
    expect([total('wrong'), total('indeterminate')]).toEqual([-0.25, null]);
  });

  test('"done" with no effect read back is not verified', () => {
    const effects = { signal: 'completed', required: [], forbidden: [] };
    expect(scoreVerdict(contractPack(), verdictWith({ effects }))).toMatchObject({ total: null, passed: false });
  });

  test('by default an agent must be 75% sure to say "done"', () => {
    expect(confidenceThreshold(contractPack().rewardContract)).toBe(0.75);
    expect(confidenceThreshold(contractPack({ escalatedAfterEffectReward: 0 }).rewardContract)).toBe(0.5);
  });
});
