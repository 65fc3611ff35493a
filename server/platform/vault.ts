import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { InputError } from '../contracts/index.ts';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secrets for storage. */
export interface Vault {
  seal(text: string): string;
  open(sealed: string): string;
  /** A secret of its own for another purpose, such as signing cookies. */
  derive(purpose: string): string;
}

export function createVault(secret: string): Vault {
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync('sha256', secret, 'gatewright', purpose, 32));
  const key = derive('vault');
  return {
    derive: (purpose) => derive(purpose).toString('hex'),
    seal(text) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv('aes-256-gcm', key, nonce);
      return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
    },
    open(sealed) {
      const bytes = Buffer.from(sealed, 'base64');
      const cipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES));
      cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      try {
        return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
      } catch {
        throw new InputError('GATEWRIGHT_SECRET is not the one with which this database was set up.');
      }
    },
  };
}
