import { execFileSync } from 'node:child_process';
import { chownSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { postgresProgram } from '../../scripts/programs.js';
import { freePort, startProcess, tempFolder } from './processes.ts';

// PostgreSQL refuses to run as root.
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** A PostgreSQL server of the test's own, on a free port. It keeps its default durability. */
export async function startPostgres() {
  const folder = tempFolder('postgres');
  if (NOBODY.uid) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const options = { ...NOBODY, cwd: folder };
  const setUp = ['-D', folder, '-U', 'gatewright', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  execFileSync(postgresProgram('initdb'), setUp, options);
  const port = await freePort();
  const args = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', ''];
  const start = () => startProcess(postgresProgram('postgres'), args, /ready to accept connections/, options);
  let server = await start();
  return {
    url: `postgres://gatewright@127.0.0.1:${port}/postgres`,
    /** Stops it without a checkpoint, as a crash would, and starts it again. */
    async crash() {
      await server.stop('SIGQUIT');
      server = await start();
    },
    async stop() {
      await server.stop('SIGQUIT');
      rmSync(folder, { recursive: true });
    },
  };
}

export async function startRedis() {
  const port = await freePort();
  const folder = tempFolder('redis');
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--dir', folder, '--rdbcompression', 'no'];
  const send = (command) => execFileSync('redis-cli', ['-p', String(port), command]);
  const start = () => startProcess('redis-server', args, /Ready to accept connections/);
  let server = await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    flush: () => send('flushall'),
    /** All that it holds, as text. */
    dump: () => send('save') && readFileSync(join(folder, 'dump.rdb'), 'latin1'),
    /** It comes back empty. */
    async crash() {
      await server.stop('SIGKILL');
      server = await start();
    },
    stop: () => server.stop(),
  };
}
