import { createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import type { PublicKey, Receipt, ReceiptPayload } from '../contracts/index.ts';
import { canonicalJson } from './digest.ts';

export interface SigningKey {
  id: string;
  privateKey: KeyObject;
}

export function signReceipt(payload: ReceiptPayload, key: SigningKey): Receipt {
  const signature = sign(null, Buffer.from(canonicalJson(payload)), key.privateKey).toString('base64url');
  return { payload, keyId: key.id, signature };
}

/** Whether one of these keys signed the receipt as it stands. */
export function isSignedBy(keys: PublicKey[], { payload, keyId, signature }: Receipt): boolean {
  const key = keys.find(({ kid }) => kid === keyId);
  if (!key) return false;
  const publicKey = createPublicKey({ key, format: 'jwk' });
  return verify(null, Buffer.from(canonicalJson(payload)), publicKey, Buffer.from(signature, 'base64url'));
}
