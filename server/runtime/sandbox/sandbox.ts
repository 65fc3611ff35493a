import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { cleanText } from '../../contracts/index.ts';
import { spawnSupervisor } from './bubblewrap.ts';
import { SANDBOX_LIMITS, type SandboxLimits } from './limits.ts';

/** How long past its own deadline the supervisor may take to answer. */
const GRACE_SECONDS = 30;
const CLOSE_MS = 2000;

const BytesSchema = z.string().transform((text) => Buffer.from(text, 'base64'));
const RanSchema = z.object({
  output: BytesSchema,
  bytes: z.int(),
  exitCode: z.int(),
  passed: z.array(z.enum(['time', 'memory', 'files'])),
});
const FetchedSchema = z.object({ status: z.int(), body: BytesSchema });
const SnapshotSchema = z.object({ files: z.array(z.tuple([z.string(), BytesSchema])) });

/** Files by their path from /workspace. */
export type Files = Map<string, Buffer>;
export type CommandResult = { exitCode: number; output: string };
export interface HttpRequest {
  port: number;
  method: string;
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** The sandbox ended from the inside, which a command may have caused. Any other error is the platform's. */
export class SandboxWrecked extends Error {}

/** One workspace in bubblewrap. It takes one request at a time. */
export class Sandbox {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #limits: SandboxLimits;
  readonly #answers: AsyncIterator<string, undefined>;
  /** Settles, with the reason, once every process in the sandbox has ended. */
  readonly #gone: Promise<Error>;
  #closed = false;

  private constructor(context: Record<string, string>, limits: SandboxLimits) {
    const child = spawnSupervisor(context, limits);
    this.#child = child;
    this.#limits = limits;
    this.#answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    let complaint = '';
    child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-500)));
    this.#gone = new Promise((resolve) => {
      child.on('error', resolve);
      child.on('close', (code, signal) => {
        if (this.#closed) resolve(new Error('The sandbox was closed.'));
        // No command can signal bubblewrap itself, which is outside their process tree.
        else if (signal && !child.killed) resolve(new Error(`The sandbox was stopped from outside by ${signal}.`));
        else resolve(new SandboxWrecked(complaint.trim() || `The sandbox ended with ${code ?? 'no answer'}.`));
      });
    });
  }

  /** `context` is the text of each file in the read-only /workspace/context. */
  static async open(
    files: Files,
    context: Record<string, string>,
    limits: Partial<SandboxLimits> = {},
  ): Promise<Sandbox> {
    const sandbox = new Sandbox(context, { ...SANDBOX_LIMITS, ...limits });
    const encoded = Object.fromEntries([...files].map(([path, data]) => [path, data.toString('base64')]));
    try {
      await sandbox.#ask({ action: 'write', files: encoded });
    } catch (error) {
      await sandbox.close();
      throw error instanceof SandboxWrecked ? new Error(error.message) : error;
    }
    return sandbox;
  }

  /** Runs a command in a new bash, and returns when that ends. What it left in the background keeps running. */
  async run(command: string, seconds = this.#limits.commandSeconds): Promise<CommandResult> {
    const ran = RanSchema.parse(await this.#ask({ action: 'run', command: command.toWellFormed(), seconds }));
    const cut = ran.bytes > ran.output.length;
    const notices = {
      time: `stopped at the limit of ${seconds} s for a command`,
      memory: `a process was stopped at the limit of ${this.#limits.memoryBytes / 2 ** 20} MiB of memory`,
      files: `all processes were stopped at the limit of ${this.#limits.files} files`,
    };
    const notes = [
      ...(cut ? [`output cut: ${ran.output.length} of ${ran.bytes} bytes shown`] : []),
      ...ran.passed.map((limit) => notices[limit]),
    ];
    // As a stream, the decoder holds back a character that the cut split.
    const text = cleanText(new TextDecoder().decode(ran.output, { stream: cut }));
    return { exitCode: ran.exitCode, output: text + notes.map((note) => `\n[${note}]`).join('') };
  }

  /** Calls a server on the sandbox's own loopback. With no valid answer, the status is 0 and the text says why. */
  async fetch(request: HttpRequest, seconds: number): Promise<{ status: number; text: string }> {
    const { status, body } = FetchedSchema.parse(await this.#ask({ action: 'fetch', ...request, seconds }));
    return { status, text: cleanText(body.toString()) };
  }

  /** Ends every command and reads the regular files. Past the limits it keeps `first`, then the smallest. */
  async snapshot(first: string[]): Promise<Files> {
    return new Map(SnapshotSchema.parse(await this.#ask({ action: 'snapshot', first })).files);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), CLOSE_MS);
    await this.#gone;
    clearTimeout(timer);
  }

  async #ask(request: { action: string; seconds?: number } & Record<string, unknown>): Promise<unknown> {
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), ((request.seconds ?? 0) + GRACE_SECONDS) * 1000);
    try {
      this.#child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value } = await this.#answers.next();
      if (value === undefined) throw await this.#gone;
      return JSON.parse(value);
    } finally {
      clearTimeout(timer);
    }
  }
}
