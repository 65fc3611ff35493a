import { copyFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { buildShippedPacks } from './build-packs.ts';
import { buildWeb } from './build-web.ts';

const { values: flags } = parseArgs({ options: { 'no-web': { type: 'boolean' } } });

await build({
  entryPoints: {
    cli: 'server/cli/main.ts',
    thread: 'server/runtime/thread.ts',
    sdk: 'environments/sdk/index.ts',
    client: 'server/client/public.ts',
    contracts: 'server/contracts/public.ts',
    scoring: 'server/scoring/public.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
});

await copyFile('server/runtime/sandbox/supervisor.py', 'dist/supervisor.py');

await buildShippedPacks();

if (!flags['no-web']) await buildWeb();
