import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../contracts/index.ts';
import { PYTHON } from './bubblewrap.ts';
import { Sandbox } from './sandbox.ts';
import { PROCESSORS } from './seccomp.ts';

export interface Requirement {
  name: string;
  ok: boolean;
  /** What was found, or what is wrong. */
  detail: string;
  fix: string | null;
}

const INSTALL = 'sudo apt-get install bubblewrap python3 python3-fastapi python3-uvicorn';
const NAMESPACES =
  'Use bubblewrap 0.8 or later, and let this user create user namespaces; docs/sandbox.md says how, also in a container.';
const FIND_MODULES = `
import importlib.util, sys
missing = [name for name in ("fastapi", "uvicorn", "sqlite3") if not importlib.util.find_spec(name)]
sys.exit(f"Python has no {', '.join(missing)}" if missing else 0)`;

async function check(name: string, fix: string, probe: () => Promise<string>): Promise<Requirement> {
  try {
    return { name, ok: true, detail: await probe(), fix: null };
  } catch (error) {
    return { name, ok: false, detail: messageOf(error), fix };
  }
}

async function versionOf(program: string): Promise<string> {
  try {
    return (await promisify(execFile)(program, ['--version'])).stdout.trim();
  } catch {
    throw new Error(`${program} is not installed`);
  }
}

async function runConfined(command: string, success: string): Promise<string> {
  const sandbox = await Sandbox.open(new Map(), {});
  try {
    const { exitCode, output } = await sandbox.run(command);
    if (exitCode !== 0) throw new Error(output.trim());
    return success;
  } finally {
    await sandbox.close();
  }
}

/** What terminal packs need, in order. It stops at the first that is missing, since each rests on those before. */
export async function sandboxRequirements(): Promise<Requirement[]> {
  const system = `${process.platform} on ${process.arch}`;
  if (process.platform !== 'linux' || !PROCESSORS[process.arch]) {
    return [{ name: 'System', ok: false, detail: `this is ${system}`, fix: 'Run the worker on Linux, x64 or arm64.' }];
  }
  const found: Requirement[] = [{ name: 'System', ok: true, detail: system, fix: null }];
  const probes: Parameters<typeof check>[] = [
    ['bubblewrap', INSTALL, () => versionOf('bwrap')],
    ['Python', INSTALL, () => versionOf(PYTHON)],
    ['Sandbox', NAMESPACES, () => runConfined('true', 'starts and runs a command')],
    ['FastAPI', INSTALL, () => runConfined(`python3 - <<'END'${FIND_MODULES}\nEND`, 'found in the sandbox')],
  ];
  for (const probe of probes) {
    if (found.every(({ ok }) => ok)) found.push(await check(...probe));
  }
  return found;
}

/** Why terminal packs cannot run here and what to do about it, or null when they can. It starts a sandbox to see. */
export async function sandboxProblem(): Promise<string | null> {
  const missing = (await sandboxRequirements()).find(({ ok }) => !ok);
  return missing ? `Terminal packs cannot run here: ${missing.detail}. To fix it: ${missing.fix}` : null;
}

let known = false;

/** Without FastAPI a sandbox would still start, and the agent would take the blame. So this comes before any episode. */
export async function requireSandbox(): Promise<void> {
  const problem = known ? null : await sandboxProblem();
  if (problem) throw new InputError(problem);
  known = true;
}
