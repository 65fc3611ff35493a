import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import releaseSync from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant } from 'quickjs-emscripten-core';
import type { QuickJSContext, QuickJSHandle, QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { cleanText, limitSetting, messageOf, type Json, type Limits } from '../../contracts/index.ts';
import { PackFault } from '../session.ts';
import { parseClean } from './json.ts';
import { BUNDLE_FILE, sourceLineOf } from './source-lines.ts';

// Node has this global, but TypeScript declares it only for browsers.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
};

const PAGE_BYTES = 64 * 1024;
const INITIAL_PAGES = 256;
const STACK_BYTES = 256 * 1024;
/** QuickJS polls once in 10,000 calls and branches, and ordinary code makes about this many polls in 1 ms. */
const INTERRUPTS_PER_MS = 1;
/** Work inside built-in functions is never polled, so real time has a limit too, far above any honest use. */
const WALL_CLOCK_FACTOR = 10;

const DISPATCH = `((parse, stringify) => (name, input) => {
  const owner = typeof pack[name] === 'function' ? pack : pack.default;
  if (name === 'interfaceVersion') return stringify(owner?.interfaceVersion ?? null);
  if (typeof owner?.[name] !== 'function') throw new Error('The world does not export "' + name + '".');
  return stringify(owner[name](parse(input))) ?? 'null';
})(JSON.parse, JSON.stringify)`;

let compiled: Promise<object> | undefined;
const watchdog = { script: new Script('work()'), context: createContext({ work: null }) };

/** A pack's bundle in a QuickJS of its own, with no I/O and with limits on CPU and memory. */
export class Interpreter {
  /** Set once a limit has been passed. The heap can no longer be trusted, and the owner starts another. */
  broken = false;
  private interruptsLeft = 0;
  private readonly dispatch: QuickJSHandle;

  static async load(bundle: string, limits: Limits): Promise<Interpreter> {
    const wasmFile = createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
    compiled ??= readFile(wasmFile).then((bytes) => WebAssembly.compile(bytes));
    // QuickJS's own memory limit miscounts under WebAssembly, so the whole memory is capped instead.
    const maximum = Math.max(INITIAL_PAGES, Math.ceil(limits.worldMemoryBytes / PAGE_BYTES));
    const variant = newVariant(releaseSync as unknown as QuickJSSyncVariant, {
      wasmModule: await compiled,
      wasmMemory: new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum }),
    });
    return new Interpreter((await newQuickJSWASMModuleFromVariant(variant)).newContext(), bundle, limits);
  }

  private constructor(
    private readonly context: QuickJSContext,
    private readonly bundle: string,
    private readonly limits: Limits,
  ) {
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => --this.interruptsLeft < 0);
    this.dispatch = this.run(1, () => context.evalCode(DISPATCH, 'host.js', { type: 'global' }));
    this.run(1, () => context.evalCode(bundle, BUNDLE_FILE, { type: 'global' })).dispose();
  }

  /** Calls a named export, or else a method of the default export. `allowance` multiplies the CPU limit. */
  call(name: string, input: unknown, allowance = 1): Json {
    const { context } = this;
    const result = this.run(allowance, () => {
      const args = [context.newString(name), context.newString(JSON.stringify(input ?? null))];
      const outcome = context.callFunction(this.dispatch, context.undefined, args);
      for (const handle of args) handle.dispose();
      return outcome;
    });
    const text = result.consume((handle) => context.getString(handle));
    // Copying the text out fails, and gives nothing, when the heap is full.
    if (text === '') throw this.pastLimit('worldMemoryBytes');
    return parseClean(text);
  }

  private run(allowance: number, work: () => ReturnType<QuickJSContext['evalCode']>): QuickJSHandle {
    const budgetMs = this.limits.worldCpuMs * allowance;
    this.interruptsLeft = budgetMs * INTERRUPTS_PER_MS;
    let outcome: { value: QuickJSHandle } | { thrown: unknown };
    try {
      watchdog.context.work = (): typeof outcome => {
        const result = work();
        if (!result.error) return { value: result.value };
        // Reading what was thrown can run the pack's code, so it happens under the same limits.
        return { thrown: result.error.consume((handle): unknown => this.context.dump(handle)) };
      };
      const timeout = Math.ceil(Math.max(budgetMs, 1000) * WALL_CLOCK_FACTOR);
      outcome = watchdog.script.runInContext(watchdog.context, { timeout }) as typeof outcome;
    } catch (error) {
      if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw this.pastLimit('worldCpuMs');
      this.broken = true;
      throw new PackFault(`The pack's code stopped the interpreter: ${messageOf(error)}`);
    } finally {
      watchdog.context.work = null;
    }
    if ('value' in outcome) return outcome.value;
    throw this.faultOf(outcome.thrown);
  }

  private faultOf(thrown: unknown): PackFault {
    const { name, message, stack } = Object(thrown) as Record<string, unknown>;
    const line = typeof stack === 'string' ? sourceLineOf(this.bundle, stack) : undefined;
    if (this.interruptsLeft < 0) return this.pastLimit('worldCpuMs', line);
    // With no room left to make an error, QuickJS throws null.
    if (thrown === null || thrown === '' || message === 'out of memory')
      return this.pastLimit('worldMemoryBytes', line);
    const text = typeof message === 'string' ? `${String(name)}: ${message}` : `Threw ${JSON.stringify(thrown)}`;
    return new PackFault(located(cleanText(text.slice(0, 1000)), line));
  }

  private pastLimit(limit: 'worldCpuMs' | 'worldMemoryBytes', line?: string): PackFault {
    this.broken = true;
    const what = limit === 'worldCpuMs' ? 'CPU' : 'memory';
    const text = `The pack's code passed the ${what} limit (${limitSetting(limit)}=${this.limits[limit]})`;
    return new PackFault(located(text, line));
  }
}

function located(text: string, line: string | undefined): string {
  return line ? `${line}: ${text}` : text;
}
