import { createPrivateKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import type { PublicKey } from '../contracts/index.ts';
import type { Platform } from '../platform/platform.ts';
import type { SigningKey } from '../scoring/index.ts';

/** Makes the key that signs from now on, and gives its id. */
export async function addSigningKey({ system, vault }: Platform): Promise<string> {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const data = {
    id: randomBytes(8).toString('hex'),
    publicKey: String(publicKey.export({ format: 'jwk' }).x),
    sealedKey: vault.seal(String(privateKey.export({ format: 'pem', type: 'pkcs8' }))),
  };
  await system.signingKey.createMany({ data });
  return data.id;
}

export async function currentSigningKey(platform: Platform): Promise<SigningKey> {
  const key = await platform.system.signingKey.findFirst({ orderBy: { createdAt: 'desc' } });
  if (key) return { id: key.id, privateKey: createPrivateKey(platform.vault.open(key.sealedKey)) };
  await addSigningKey(platform);
  return currentSigningKey(platform);
}

export async function publicKeys({ system }: Platform): Promise<PublicKey[]> {
  const keys = await system.signingKey.findMany({ orderBy: { createdAt: 'desc' } });
  return keys.map(({ id, publicKey }) => ({
    kty: 'OKP',
    crv: 'Ed25519',
    x: publicKey,
    kid: id,
    use: 'sig',
    alg: 'EdDSA',
  }));
}
