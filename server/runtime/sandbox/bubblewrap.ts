import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { packagePath } from '../../platform/paths.ts';
import type { SandboxLimits } from './limits.ts';
import { seccompFilter } from './seccomp.ts';

export const PYTHON = '/usr/bin/python3';
const NOBODY = 65534;
const FIRST_INPUT_FD = 3;

// Not all of /usr: applications and their data often live in /usr/local and /usr/src.
const SYSTEM_PATHS = [
  ...['bin', 'sbin', 'lib', 'lib64', 'libexec', 'share'].map((name) => `/usr/${name}`),
  ...['/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'],
];

const ETC = {
  passwd: 'agent:x:1000:1000::/tmp:/bin/bash\n',
  group: 'agent:x:1000:\n',
  hosts: '127.0.0.1 localhost sandbox\n',
};

const ENVIRONMENT = {
  PATH: '/usr/bin:/bin',
  HOME: '/tmp',
  USER: 'agent',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  TERM: 'dumb',
  PYTHONDONTWRITEBYTECODE: '1',
  // Else each thread reserves 64 MiB of the address space that a process is allowed.
  MALLOC_ARENA_MAX: '2',
};

function systemMounts(): string[] {
  const mounts = SYSTEM_PATHS.filter((path) => existsSync(path)).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
  );
  // A global install can put the packs, with their solutions, in /usr/lib/node_modules.
  const covers = [packagePath(), process.env.GATEWRIGHT_DATA_DIR ?? '.gatewright']
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => SYSTEM_PATHS.some((system) => path.startsWith(`${system}/`)));
  return [
    ...mounts,
    ...covers.flatMap((path) => ['--tmpfs', path]),
    ...covers.flatMap((path) => ['--remount-ro', path]),
  ];
}

/** Starts the supervisor in new namespaces. All that it can write is in memory, so nothing outlasts it. */
export function spawnSupervisor(
  context: Record<string, string>,
  limits: SandboxLimits,
): ChildProcessWithoutNullStreams {
  const inputs: (string | Buffer)[] = [];
  const input = (data: string | Buffer): string => String(FIRST_INPUT_FD + inputs.push(data) - 1);
  const files = (folder: string, contents: Record<string, string>): string[] =>
    Object.entries(contents).flatMap(([path, text]) => ['--file', input(text), `${folder}/${path}`]);
  const scratch = (path: string): string[] => ['--size', String(limits.diskBytes), '--tmpfs', path];

  const options = [
    ['--unshare-all', '--unshare-user', '--disable-userns', '--cap-drop', 'ALL'],
    ['--uid', '1000', '--gid', '1000', '--hostname', 'sandbox'],
    ['--die-with-parent', '--new-session', '--as-pid-1'],
    ['--seccomp', input(seccompFilter())],
    ['--clearenv', ...Object.entries(ENVIRONMENT).flatMap((variable) => ['--setenv', ...variable])],
    systemMounts(),
    files('/etc', { ...ETC, 'supervisor.py': readFileSync(packagePath('dist/supervisor.py'), 'utf8') }),
    ['--proc', '/proc', '--dev', '/dev'],
    ['/workspace', '/tmp', '/dev/shm'].flatMap(scratch),
    ['--tmpfs', '/workspace/context', ...files('/workspace/context', context)],
    ['/workspace/context', '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
    ['--chdir', '/workspace'],
  ].flat();

  const child = spawn('bwrap', [...options, PYTHON, '-IS', '/etc/supervisor.py', JSON.stringify(limits)], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: Array.from({ length: FIRST_INPUT_FD + inputs.length }, () => 'pipe' as const),
    // Ctrl-C is for the worker, which then closes its sandboxes in order.
    detached: true,
    // The kernel does not hold root to a limit on processes, whatever a namespace calls that user.
    ...(process.getuid?.() === 0 && { uid: NOBODY, gid: NOBODY }),
  }) as ChildProcessWithoutNullStreams;

  // A pipe breaks only when the process has ended, and its exit says why.
  for (const pipe of child.stdio) pipe?.on('error', () => {});
  inputs.forEach((data, index) => (child.stdio[FIRST_INPUT_FD + index] as Writable).end(data));
  return child;
}
