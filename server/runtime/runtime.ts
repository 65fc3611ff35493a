import { availableParallelism } from 'node:os';
import { DEFAULT_LIMITS, type Limits } from '../contracts/index.ts';
import type { PlayablePack, Runtime } from './session.ts';
import { driveTerminalBaseline, openTerminalSession } from './terminal/session.ts';
import { generateTask, type CallWorld } from './terminal/workspace.ts';
import { ThreadPool } from './threads.ts';
import { openWorkSession } from './work/session.ts';

export interface RuntimeOptions {
  /** The most worker threads to start. By default, one for each core but one. */
  threads?: number;
  limits?: Partial<Limits>;
}

export function createRuntime(options: RuntimeOptions = {}): Runtime {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const pool = new ThreadPool(options.threads ?? Math.max(1, availableParallelism() - 1), limits);
  const worldOf =
    (pack: PlayablePack): CallWorld =>
    async (name, input) =>
      pool.leastBusy().ask('callExport', pack, name, input);

  return {
    playBatch: async (pack, baseline, tasks) => pool.leastBusy().ask('playBatch', pack, baseline, tasks),
    rehearse: async (pack, rehearsals) => pool.leastBusy().ask('rehearse', pack, rehearsals),
    async inspect(pack, seed, steps, from) {
      if (pack.manifest.sandboxProvider === 'work') return pool.leastBusy().ask('inspect', pack, seed, steps, from);
      return { instruction: (await generateTask(worldOf(pack), seed)).instruction, changes: [] };
    },
    callExport: async (pack, name, input) => pool.leastBusy().ask('callExport', pack, name, input),
    async open(pack, seed, steps = []) {
      if (pack.manifest.sandboxProvider === 'isolated')
        return openTerminalSession(worldOf(pack), limits, pack.manifest, seed);
      return openWorkSession(pool.leastBusy(), limits, pack, seed, steps);
    },
    driveBaseline: (pack, ...rest) => driveTerminalBaseline(worldOf(pack), ...rest),
    close: () => pool.close(),
  };
}
