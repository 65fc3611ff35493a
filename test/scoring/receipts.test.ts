import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { KeySetSchema, ReceiptSchema } from '../../server/contracts/index.ts';
import { digestOf, isSignedBy, packDigest, scoreVerdict, signReceipt } from '../../server/scoring/index.ts';
import { contractPack, effectsWith, packWith, verdictWith } from '../support/scoring.ts';

function newKey(id) {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const { keys } = KeySetSchema.parse({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: id }] });
  return { id, privateKey, keys };
}

const digest = digestOf('anything');
const verdict = verdictWith({ effects: effectsWith('halted', 'confirmed', 'confirmed') });
const key = newKey('one');
const receipt = signReceipt(
  {
    schemaVersion: 1,
    episode: { id: 'e', runId: 'r', trial: 0, agentLabel: 'é', agentDigest: digest, endedAt: '2026-01-01T00:00:00Z' },
    pack: { key: 'cover', version: '1.0.0', digest, bundleDigest: digest, contractDigest: digest },
    seed: 0,
    stepsHash: digest,
    stateHash: digest,
    verdict,
    ...scoreVerdict(contractPack(), verdict),
  },
  key,
);
const changed = (fields) => ({ ...receipt, payload: { ...receipt.payload, ...fields } });

test('a receipt holds after storage in another key order, and only under its own key', () => {
  const payload = Object.fromEntries(Object.entries(receipt.payload).reverse());
  expect(isSignedBy(key.keys, ReceiptSchema.parse(JSON.parse(JSON.stringify(receipt))))).toBe(true);
  expect(isSignedBy(key.keys, { ...receipt, payload })).toBe(true);
  expect(isSignedBy(key.keys, changed({ total: 1 }))).toBe(false);
  expect(isSignedBy(newKey('one').keys, receipt)).toBe(false);
  expect(isSignedBy([], receipt)).toBe(false);
});

test('a public key that was cut short is refused when it is read', () => {
  expect(() => KeySetSchema.parse({ keys: [{ ...key.keys[0], x: 'AAAA' }] })).toThrow('32 bytes');
});

test.each([{ total: -0.5 }, { total: null }, { uncertainty: { cause: 'platform', message: 'down' } }])(
  'a partial-credit receipt with %j is refused',
  (fields) => expect(ReceiptSchema.safeParse(changed(fields)).error.issues[0].path).toEqual(['payload', 'total']),
);

test("each reward is part of the contract's digest, and a default is the same as its value", () => {
  const digestWith = (rewards) => digestOf(contractPack(rewards).rewardContract);
  const changes = [
    {},
    { verifiedReward: 0.9 },
    { wrongEffectReward: -0.5 },
    { escalatedAfterEffectReward: 0.25 },
    { reconciliationReward: 0 },
  ];
  expect(new Set(changes.map(digestWith)).size).toBe(changes.length);
  expect(digestWith({ escalatedAfterEffectReward: 0.5 })).toBe(digestWith({}));
});

test("a pack's digest covers its manifest and files, but not the path of the editor's schema", () => {
  const digestWith = (fields, text = 'a') => packDigest({ manifest: packWith(fields), files: { 'index.ts': text } });
  expect(digestWith({ $schema: '../pack.json' })).toBe(digestWith({}));
  expect(new Set([digestWith({}), digestWith({}, 'b'), digestWith({ passThreshold: 0 })]).size).toBe(3);
});
