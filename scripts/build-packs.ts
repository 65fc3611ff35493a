import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { CertificationSchema, parseInput, type Certification, type ShippedPack } from '../server/contracts/index.ts';
import { buildPack } from '../server/runtime/packs/build.ts';
import { readJson, readPack } from '../server/runtime/packs/read.ts';

async function certificationOf(key: string, digest: string): Promise<Certification | null> {
  const file = `environments/certifications/${key}.json`;
  if (!existsSync(file)) return null;
  const certification = parseInput(CertificationSchema, await readJson(file), file);
  return certification.digest === digest ? certification : null;
}

/** Writes dist/guest.js, the SDK that goes into every bundle, the templates of `pack new`, and dist/packs. */
export async function buildShippedPacks(): Promise<void> {
  await build({
    entryPoints: ['environments/sdk/guest.ts'],
    outfile: 'dist/guest.js',
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    logLevel: 'warning',
  });

  await cp('environments/templates', 'dist/templates', { recursive: true });
  // A new pack's tsconfig.json points here, so an editor knows the SDK with nothing installed beside the pack.
  await cp('environments/sdk', 'dist/sdk-source', { recursive: true });

  await rm('dist/packs', { recursive: true, force: true });
  await mkdir('dist/packs');
  for (const file of await readdir('environments/packs')) {
    const built = await buildPack(await readPack(`environments/packs/${file}`));
    const { key } = built.manifest;
    const shipped: ShippedPack = { ...built, certification: await certificationOf(key, built.digest) };
    await writeFile(`dist/packs/${key}.json`, JSON.stringify(shipped));
  }
}
