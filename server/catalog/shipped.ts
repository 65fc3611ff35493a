import { readdirSync, readFileSync } from 'node:fs';
import { ShippedPackSchema, type ShippedPack } from '../contracts/index.ts';
import { packagePath } from '../platform/paths.ts';

let packs: ShippedPack[] | undefined;

/** The packs that come with Gatewright, as the build bundled them. */
export function shippedPacks(): ShippedPack[] {
  const folder = packagePath('dist', 'packs');
  packs ??= readdirSync(folder).map((file) =>
    ShippedPackSchema.parse(JSON.parse(readFileSync(`${folder}/${file}`, 'utf8'))),
  );
  return packs;
}
