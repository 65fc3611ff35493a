import { randomUUID } from 'node:crypto';
import type { EpisodeExport, Judgement, PublicKey, ReceiptPayload, Score } from '../contracts/index.ts';
import { canonicalJson, digestOf, digestOfText, isSignedBy, packDigest, scoreVerdict } from '../scoring/index.ts';
import { PackFault, type Runtime } from './session.ts';
import { rejudgeExport } from './terminal/rejudge.ts';

export interface ExportCheck {
  name: 'signature' | 'pack' | 'steps' | 'replay' | 'total';
  status: 'passed' | 'failed' | 'skipped';
  detail: string;
}

const same = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

function outcome(name: ExportCheck['name'], problem: string | false, otherwise: string): ExportCheck {
  return problem ? { name, status: 'failed', detail: problem } : { name, status: 'passed', detail: otherwise };
}

function checkSignature({ receipt }: EpisodeExport, keys: PublicKey[]): ExportCheck {
  const { keyId } = receipt;
  const problem = !keys.some(({ kid }) => kid === keyId)
    ? `The key ${keyId} is not among the keys given.`
    : !isSignedBy(keys, receipt) && `The key ${keyId} did not sign this receipt: it was changed after signing.`;
  return outcome('signature', problem, `The key ${keyId} signed the receipt.`);
}

function checkPack({ receipt, pack }: EpisodeExport): ExportCheck {
  const { key, version, rewardContract } = pack.manifest;
  const found: ReceiptPayload['pack'] = {
    key,
    version,
    digest: packDigest(pack),
    bundleDigest: digestOfText(pack.bundle),
    contractDigest: rewardContract ? digestOf(rewardContract) : null,
  };
  const differing = Object.entries(receipt.payload.pack)
    .filter(([field, signed]) => found[field as keyof typeof found] !== signed)
    .map(([field]) => field);
  const problem =
    differing.length > 0 && `The pack was changed: it differs from the receipt in ${differing.join(', ')}.`;
  return outcome('pack', problem, `The source and the bundle are those of ${key} ${version} in the receipt.`);
}

function checkSteps({ receipt, steps }: EpisodeExport): ExportCheck {
  const problem = digestOf(steps) !== receipt.payload.stepsHash && 'A step was changed, added or removed.';
  return outcome('steps', problem, `The ${steps.length} steps have the hash in the receipt.`);
}

function checkTotal({ receipt: { payload }, pack }: EpisodeExport): ExportCheck {
  if (!payload.verdict) {
    const problem = payload.total !== null && 'The total was changed: an episode with no verdict is unscored.';
    return outcome('total', problem, 'The episode has no verdict, and is unscored.');
  }
  const score = scoreVerdict(pack.manifest, payload.verdict);
  const differing = (Object.keys(score) as (keyof Score)[]).filter((field) => !same(score[field], payload[field]));
  const problem = differing.includes('total')
    ? `The total was changed: the receipt says ${payload.total}, and its verdict gives ${score.total}.`
    : differing.length > 0 && `The score was changed: the verdict gives another ${differing.join(', ')}.`;
  return outcome('total', problem, `The recipe turns the verdict into the total ${score.total ?? 'unscored'}.`);
}

async function judgeAgain(runtime: Runtime, { receipt, pack, steps }: EpisodeExport): Promise<Judgement> {
  const session = await runtime.open({ ...pack, id: `verify/${randomUUID()}` }, receipt.payload.seed, steps);
  try {
    return await session.judge();
  } finally {
    await session.close();
  }
}

async function checkReplay(runtime: Runtime, exported: EpisodeExport, isSigned: boolean): Promise<ExportCheck> {
  const { seed, stateHash, verdict } = exported.receipt.payload;
  if (!verdict) return { name: 'replay', status: 'skipped', detail: 'The episode has no verdict to reproduce.' };

  // The pack and the steps are as the receipt says, which leaves the seed as the only other input.
  const cause = isSigned ? 'The episode does not replay' : 'The seed was changed';
  let problem: string | false;
  try {
    const judgement = await judgeAgain(runtime, exported);
    if (!judgement.verdict) problem = `The verifier failed: ${judgement.fault.message}`;
    else if (judgement.stateHash !== stateHash) problem = `${cause}: seed ${seed} ends in another state.`;
    else problem = !same(judgement.verdict, verdict) && 'The verdict was changed: the verifier gives another.';
  } catch (error) {
    if (!(error instanceof PackFault)) throw error;
    problem = `${cause}: the steps do not fit seed ${seed}. ${error.message}`;
  }
  return outcome('replay', problem, `On seed ${seed}, the steps give the same results, final state and verdict.`);
}

/** Checks an exported episode with no server. It goes on past a bad signature, to find what was changed. */
export async function verifyExport(
  runtime: Runtime,
  exported: EpisodeExport,
  keys: PublicKey[],
): Promise<ExportCheck[]> {
  const [signature, pack, steps] = [checkSignature(exported, keys), checkPack(exported), checkSteps(exported)];
  const skipped = (name: ExportCheck['name'], failed: ExportCheck): ExportCheck => {
    return { name, status: 'skipped', detail: `It needs the ${failed.name} that the receipt names.` };
  };
  if (pack.status === 'failed') return [signature, pack, steps, skipped('replay', pack), skipped('total', pack)];

  const isKnownKey = keys.some(({ kid }) => kid === exported.receipt.keyId);
  const replay =
    steps.status === 'failed'
      ? skipped('replay', steps)
      : exported.pack.manifest.sandboxProvider === 'isolated'
        ? { name: 'replay' as const, ...(await rejudgeExport(runtime, exported, signature.status === 'passed')) }
        : await checkReplay(runtime, exported, signature.status === 'passed' || !isKnownKey);
  const { stages } = exported.pack.manifest;
  const fits = stages.every(({ id }) => exported.receipt.payload.verdict?.stages.some(({ key }) => key === id) ?? true);
  const total = fits ? checkTotal(exported) : outcome('total', 'The verdict was changed: it lacks a stage.', '');
  return [signature, pack, steps, replay, total];
}
