import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../contracts/index.ts';

const lockFile = (folder: string): string => join(folder, 'lock');

/** The id of the live process that holds the folder, if there is one. */
export function folderHolder(folder: string): number | null {
  if (!existsSync(lockFile(folder))) return null;
  const pid = Number(readFileSync(lockFile(folder), 'utf8'));
  // In a container, a restarted process gets the id that its killed predecessor had.
  if (!pid || pid === process.pid) return null;
  try {
    process.kill(pid, 0);
    return pid;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? pid : null;
  }
}

/** Two processes on one PGlite folder would corrupt it. Returns the function that unlocks. */
export function lockFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const holder = folderHolder(folder);
  if (holder) {
    throw new InputError(
      `The data folder ${folder} is held by process ${holder}. Stop it, or set GATEWRIGHT_DATA_DIR to another folder.`,
    );
  }
  const unlock = (): void => rmSync(lockFile(folder), { force: true });
  if (existsSync(lockFile(folder))) unlock();
  writeFileSync(lockFile(folder), String(process.pid), { flag: 'wx' });
  return unlock;
}

export function folderSecret(folder: string): string {
  const file = join(folder, 'secret');
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString('hex'), { mode: 0o600 });
  return readFileSync(file, 'utf8').trim();
}
