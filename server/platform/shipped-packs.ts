import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { ShippedPackSchema, type ShippedPack } from '../contracts/index.ts';
import { packagePath } from './paths.ts';

export const shippedKeys = (): string[] =>
  readdirSync(packagePath('dist', 'packs')).map((file) => basename(file, '.json'));

/** A pack that comes with Gatewright, as the build bundled it. */
export function readShippedPack(key: string): ShippedPack {
  return ShippedPackSchema.parse(JSON.parse(readFileSync(packagePath('dist', 'packs', `${key}.json`), 'utf8')));
}
