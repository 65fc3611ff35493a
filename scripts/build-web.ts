import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const STAMP = 'dist/web.digest';

async function digestOfSources(): Promise<string> {
  const entries = await readdir('web', { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash('sha256');
  for (const path of ['package-lock.json', ...paths.sort()]) {
    if (!/\.svelte-kit|\.generated\.|node_modules/.test(path)) hash.update(path).update(await readFile(path));
  }
  return hash.digest('hex');
}

/** Builds the dashboard into dist/web. That is the slowest part of a build, so it is skipped when nothing changed. */
export async function buildWeb(): Promise<void> {
  const digest = await digestOfSources();
  if (existsSync('dist/web') && existsSync(STAMP) && (await readFile(STAMP, 'utf8')) === digest) return;
  execFileSync(process.execPath, ['../node_modules/vite/bin/vite.js', 'build'], {
    cwd: 'web',
    stdio: ['ignore', 'ignore', 'inherit'],
    // A test runner sets another value, which would build Svelte's development checks in.
    env: { ...process.env, NODE_ENV: 'production' },
  });
  await writeFile(STAMP, digest);
}
