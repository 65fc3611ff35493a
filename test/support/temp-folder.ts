import { chmodSync, rmSync } from 'node:fs';
import { tempFolder } from './processes.ts';

/** Gathers every temporary file of a test run in one folder, and removes it at the end. */
export default function setUp() {
  const folder = tempFolder();
  // PostgreSQL runs as another user.
  chmodSync(folder, 0o1777);
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true });
}
