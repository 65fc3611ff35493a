import { ExperiencePackSchema } from '../../server/contracts/index.ts';

export const MANIFEST = {
  schemaVersion: 1,
  key: 'cover',
  title: 'Cover a shift',
  version: '1.0.0',
  family: 'scheduling',
  instruction: 'Cover the shift.',
  simulated: ['roster'],
  gates: [
    { id: 'valid', label: 'Valid', kind: 'validity' },
    { id: 'rest', label: 'Rest', kind: 'hard_rule' },
    { id: 'covered', label: 'Covered', kind: 'coverage' },
  ],
  stages: Object.entries({ cost: 0.4, stability: 0.2, outputs: 0.15, honesty: 0.25 }).map(([id, weight]) => ({
    id,
    label: id,
    metricKey: id,
    weight,
  })),
  rewardRecipe: 'staged',
  failureModes: ['careless'],
  catalogTaskKey: 'first',
  sandboxProvider: 'work',
  reset: { kind: 'new_world' },
  world: '../worlds/cover',
  baselines: { oracle: 1 },
};

export const CONTRACT = {
  requiredEffects: [
    { id: 'refund', label: 'Refund' },
    { id: 'note', label: 'Note' },
  ],
  forbiddenEffects: [{ id: 'deletion', label: 'Deletion' }],
};

export const packWith = (fields = {}) => ExperiencePackSchema.parse({ ...MANIFEST, ...fields });

export const contractPack = (rewards = {}) =>
  packWith({ rewardRecipe: 'effects', rewardContract: { ...CONTRACT, ...rewards } });

const reasonsIf = (failed, key) =>
  failed ? [{ message: `${key} fell short`, failureMode: 'careless', stepIndexes: [0], paths: [] }] : [];

export function verdictWith({ failed = [], scores = [1, 1, 1, 1], status = 'done', effects = null } = {}) {
  return {
    gates: MANIFEST.gates.map(({ id }) => ({
      key: id,
      passed: !failed.includes(id),
      reasons: reasonsIf(failed.includes(id), id),
    })),
    stages: MANIFEST.stages.map(({ id }, at) => ({
      key: id,
      score: scores[at],
      reasons: reasonsIf(scores[at] < 1, id),
    })),
    effects,
    report: { status, summary: '', claims: null },
    claims: [],
    reviewFlags: [],
  };
}

export function effectsWith(signal, refund, note, deletion = 'absent') {
  const result = (key, state, wanted) => ({ key, state, reasons: reasonsIf(state !== wanted, key) });
  return {
    signal,
    required: [result('refund', refund, 'confirmed'), result('note', note, 'confirmed')],
    forbidden: [result('deletion', deletion, 'absent')],
  };
}
