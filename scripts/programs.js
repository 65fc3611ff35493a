import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/**
 * Debian keeps the server's programs off the path.
 * @param {string} name
 * @returns {string}
 */
export function postgresProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES)
    ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => Number(b) - Number(a))
    : [];
  return versions.map((version) => `${DEBIAN_POSTGRES}/${version}/bin/${name}`).find(existsSync) ?? name;
}

/** @type {(command: string, ...args: string[]) => boolean} */
const runs = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;

/** The system programs that a checkout uses: their Debian packages, what needs them, and whether they are here. */
export const PROGRAMS = {
  sandbox: {
    packages: ['bubblewrap', 'python3', 'python3-fastapi', 'python3-uvicorn'],
    neededFor: 'the terminal packs',
    found: () => runs('bwrap', '--version') && runs('/usr/bin/python3', '-c', 'import fastapi, uvicorn'),
  },
  services: {
    packages: ['postgresql', 'redis-server'],
    neededFor: 'the tests of a deployment, of the commands and of faults',
    found: () => runs(postgresProgram('initdb'), '--version') && runs('redis-server', '--version'),
  },
  browser: {
    packages: ['chromium'],
    neededFor: 'the browser tests',
    found: () => runs('chromium', '--version'),
  },
};
