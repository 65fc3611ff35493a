import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { sandboxProblem } from '../../server/runtime/sandbox/requirements.ts';
import { Sandbox } from '../../server/runtime/sandbox/sandbox.ts';

const MIB = 2 ** 20;
const problem = await sandboxProblem();

async function open(limits = {}) {
  const files = new Map([['notes/a.txt', Buffer.from('one')]]);
  const sandbox = await Sandbox.open(files, { 'logs/app.log': 'started' }, limits);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

const python = (source) => `python3 - <<'END'\n${source}\nEND`;

/** A command that the machine's process list can be searched for. */
function sleeper() {
  const seconds = `${randomInt(1e8, 1e9)}`;
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const count = () => readdirSync('/proc').filter((pid) => commandOf(pid) === `sleep\0${seconds}\0`).length;
  return { command: `sleep ${seconds}`, count, reaches: (n) => vi.waitFor(() => expect(count()).toBe(n), 10_000) };
}

test('without bubblewrap, the problem names it and the line that installs it', async () => {
  vi.stubEnv('PATH', '/nowhere');
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await sandboxProblem()).toMatch(/bwrap is not installed.*apt-get install bubblewrap|Run the worker on Linux/);
  await expect(Sandbox.open(new Map(), {})).rejects.toThrow();
});

describe.skipIf(problem && !process.env.CI)('a sandbox', () => {
  test('keeps files between commands, and gives the exit code with both streams', async () => {
    const sandbox = await open();
    await sandbox.run('echo two >> notes/a.txt');
    expect(await sandbox.run('cat notes/a.txt; cat context/logs/app.log >&2; exit 3')).toEqual({
      exitCode: 3,
      output: 'onetwo\nstarted',
    });
  });

  test('cannot reach a server on the loopback of the machine', async () => {
    const server = createServer((_request, response) => response.end('outside')).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const { port } = server.address();
    expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe('outside');
    const sandbox = await open();
    expect((await sandbox.run(`echo > /dev/tcp/127.0.0.1/${port}`)).output).toContain('Connection refused');
    expect((await sandbox.run('tail -n +3 /proc/net/dev | cut -d: -f1')).output.trim()).toBe('lo');
  });

  test("sees neither the packs, the data folder, nor the worker's environment and processes", async () => {
    const data = mkdtempSync(join(tmpdir(), 'gatewright-data-'));
    chmodSync(data, 0o755);
    vi.stubEnv('GATEWRIGHT_DATA_DIR', data);
    vi.stubEnv('GATEWRIGHT_SECRET', 'marker-7f3a');
    onTestFinished(() => (vi.unstubAllEnvs(), rmSync(data, { recursive: true })));
    const sandbox = await open();
    for (const path of [data, join(process.cwd(), 'environments'), join(process.cwd(), 'dist')]) {
      expect((await sandbox.run(`ls ${path}`)).output).toContain('No such file');
    }
    expect((await sandbox.run('env; cat /proc/*/environ /proc/*/cmdline')).output).not.toContain('marker-7f3a');
    expect((await sandbox.run('cd /proc; ls -d [0-9]*; true')).output.trim().split('\n')).toHaveLength(2);
  });

  test('can write only to its three scratch folders, and cannot gain the right', async () => {
    const sandbox = await open();
    const refused = [
      ...['context/new', 'context/logs/app.log', '/new', '/etc/new', '/usr/bin/new', '/dev/new'].map(
        (to) => `: >${to}`,
      ),
      'rm context/logs/app.log',
      'mv context old',
      'unshare --user --map-root-user true',
    ];
    for (const command of refused) expect((await sandbox.run(command)).exitCode, command).not.toBe(0);
    expect((await sandbox.run('touch new /tmp/new /dev/shm/new && id -u')).output).toBe('1000\n');
  });

  test('cannot stop, starve or speak for its supervisor', async () => {
    const sandbox = await open();
    await sandbox.run('kill -INT 1; kill -STOP 1; kill -KILL 1; kill -KILL -1');
    for (const command of ['echo {} > /proc/1/fd/1', 'head -c1 /proc/1/environ', 'prlimit --pid 1 --nofile=0']) {
      expect((await sandbox.run(command)).output, command).toMatch(/Permission denied|not permitted/);
    }
  });

  test('stops a command at the time limit, and spares an earlier server', async () => {
    const [earlier, slow] = [sleeper(), sleeper()];
    const sandbox = await open({ commandSeconds: 1 });
    await sandbox.run(`${earlier.command} &`);
    expect(await sandbox.run(`trap '' TERM; echo begun; ${slow.command} | cat`)).toEqual({
      exitCode: 137,
      output: 'begun\n\n[stopped at the limit of 1 s for a command]',
    });
    await slow.reaches(0);
    expect(earlier.count()).toBe(1);
  });

  test('limits processes for each sandbox apart, and still takes a command when full', async () => {
    const fill = python(`
import os, time
started = 0
try:
    while started < 100:
        if os.fork() == 0:
            time.sleep(60)
            os._exit(0)
        started += 1
except BlockingIOError:
    pass
print(started)`);
    for (const sandbox of [await open({ processes: 20 }), await open({ processes: 20 })]) {
      const started = Number((await sandbox.run(fill)).output);
      expect(started).toBeGreaterThan(10);
      expect(started).toBeLessThan(20);
      expect((await sandbox.run('echo alive')).output).toBe('alive\n');
    }
  });

  test('limits the memory of one process, and of all together', async () => {
    const sandbox = await open({ memoryBytes: 64 * MIB, commandSeconds: 20 });
    expect((await sandbox.run(python('b"x" * 200 * 2**20'))).output).toContain('MemoryError');
    expect((await sandbox.run(python('import os; os.memfd_create("x")'))).output).toContain('PermissionError');
    const hold = `python3 -c 'import time; held = b"x" * 35 * 2**20; time.sleep(60)'`;
    expect((await sandbox.run(`${hold} & ${hold} & wait -n`)).output).toContain('limit of 64 MiB of memory');
  });

  test('limits the bytes and the number of files', async () => {
    const sandbox = await open({ diskBytes: 2 * MIB, files: 200, commandSeconds: 20 });
    for (const folder of ['/workspace', '/tmp', '/dev/shm']) {
      const { output } = await sandbox.run(`for n in 1 2 3; do head -c 1M /dev/zero > ${folder}/$n; done`);
      expect(output).toContain('No space left');
    }
    expect((await sandbox.run('while :; do : > empty$((n++)); done')).output).toContain('limit of 200 files');
  });

  test('cuts 200 MB of output to valid text, even inside a character', async () => {
    const sandbox = await open({ outputBytes: 1000 });
    const { output } = await sandbox.run(`printf '%999s€'; head -c 200000000 /dev/zero`);
    expect(output).toBe(`${' '.repeat(999)}\n[output cut: 1000 of 200001002 bytes shown]`);
  });

  test('turns any output into text that can be stored, and any command into a result', async () => {
    const sandbox = await open();
    expect((await sandbox.run(String.raw`printf 'a\0b\xff'`)).output).toBe('a\uFFFDb\uFFFD');
    expect((await sandbox.run('echo \ud800')).output).toBe('\uFFFD\n');
    for (const command of ['echo \0', `echo ${'x'.repeat(200_000)}`]) {
      expect((await sandbox.run(command)).output).toContain('The command could not start');
    }
  });

  test('returns from a command whose server holds the output, and the server goes on answering', async () => {
    const sandbox = await open();
    await sandbox.run('python3 -m http.server 8000 --bind 127.0.0.1 &');
    const get = () => sandbox.fetch({ port: 8000, method: 'GET', path: '/notes/a.txt', headers: {}, body: '' }, 5);
    await vi.waitFor(async () => expect(await get()).toEqual({ status: 200, text: 'one' }), 20_000);
    expect((await sandbox.run('echo next')).output).toBe('next\n');
    expect((await get()).status).toBe(200);
  });

  test('keeps regular files only, follows no link, and puts the named files first', async () => {
    const sandbox = await open({ keptFiles: 3 });
    await sandbox.run(`
      ln -s /etc/passwd link; ln -s /etc folder; mkfifo pipe; truncate -s 60M sparse; touch $'bad\\xff'
      mkdir locked; echo >locked/b; echo >c; echo >z; chmod 0 locked/b locked .`);
    expect([...(await sandbox.snapshot(['notes/a.txt'])).keys()]).toEqual(['notes/a.txt', 'c', 'locked/b']);
  });

  test('leaves no process after it is closed in the middle of a command', async () => {
    const sleep = sleeper();
    const sandbox = await open();
    const running = sandbox.run(`setsid nohup ${sleep.command} & ${sleep.command}`).catch((error) => error.message);
    await sleep.reaches(2);
    await sandbox.close();
    expect(sleep.count()).toBe(0);
    expect(await running).toBe('The sandbox was closed.');
  });

  describe('in a worker that is not root', () => {
    let folder;
    afterAll(() => rmSync(folder, { recursive: true }));
    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'gatewright-worker-'));
      const contents = `
        import { Sandbox } from './server/runtime/sandbox/sandbox.ts';
        const sandbox = await Sandbox.open(new Map(), {}, { processes: 10 });
        console.log((await sandbox.run(process.argv[2])).output);
        await sandbox.close();`;
      const options = { bundle: true, platform: 'node', format: 'esm', outfile: join(folder, 'worker.js') };
      await build({ stdin: { contents, resolveDir: process.cwd() }, ...options });
      for (const file of ['package.json', 'dist/supervisor.py']) cpSync(file, join(folder, file));
      cpSync(process.execPath, join(folder, 'node'));
      execFileSync('chmod', ['-R', 'a+rX', folder]);
    });
    const user = process.getuid?.() === 0 ? { uid: 4321, gid: 4321 } : {};
    const start = (command, stdio) => spawn('./node', ['worker.js', command], { cwd: folder, stdio, ...user });

    test('holds the limit on processes, and passes on no file that the worker has open', async () => {
      const secret = join(folder, 'secret');
      writeFileSync(secret, '');
      const stdio = ['ignore', 'pipe', 'inherit', ...Array(60).fill('ignore'), openSync(secret, 'r')];
      const worker = start(`ls -l /proc/self/fd/; sh -c 'for n in $(seq 20); do sleep 9 & done'`, stdio);
      const output = (await worker.stdout.toArray()).join('');
      expect(output).toMatch(/fork/);
      expect(output).not.toContain(secret);
    });

    test('leaves no process when the worker is killed', async () => {
      const sleep = sleeper();
      const worker = start(`setsid ${sleep.command} & ${sleep.command}`);
      await sleep.reaches(2);
      worker.kill('SIGKILL');
      await sleep.reaches(0);
    });
  });
});
