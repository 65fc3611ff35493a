import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, startProcess, tempFolder } from './processes.ts';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** Debian keeps the server's programs off the path. */
export function postgresProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  return versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin', name)).find(existsSync) ?? name;
}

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
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', ''];
  const start = () => startProcess('redis-server', args, /Ready to accept connections/);
  let server = await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    flush: () => execFileSync('redis-cli', ['-p', String(port), 'flushall']),
    /** It comes back empty. */
    async crash() {
      await server.stop('SIGKILL');
      server = await start();
    },
    stop: () => server.stop(),
  };
}
