import { readdirSync, readFileSync } from 'node:fs';
import { ShippedPackSchema, type ExperiencePack, type ShippedPack } from '../contracts/index.ts';
import { packagePath } from '../platform/paths.ts';

/** A pack that comes with Gatewright, as the build bundled it. */
export function readShippedPack(key: string): ShippedPack {
  return ShippedPackSchema.parse(JSON.parse(readFileSync(packagePath('dist', 'packs', `${key}.json`), 'utf8')));
}

/** The shipped manifests, less their hidden state. */
export const EXPERIENCE_PACK_CATALOG: Omit<ExperiencePack, 'hiddenState'>[] = readdirSync(
  packagePath('dist', 'packs'),
).map((file) => {
  const { hiddenState, ...manifest } = readShippedPack(file.replace(/\.json$/, '')).manifest;
  return manifest;
});
