import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Receipt } from '../contracts/index.ts';
import { organizationOf } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { writeEpisodes, type EpisodeWrite } from '../runs/index.ts';

const MOST_WRITES = 500;
// Long enough for a database to restart, so that model calls which were paid for are not thrown away.
const RETRY_MS = [100, 400, 1500, 3000, 5000];

/** Resolves once the write is committed (true) or refused as out of date (false). */
export type Commit = (runId: string, write: EpisodeWrite) => Promise<boolean>;

interface Waiting {
  write: EpisodeWrite;
  resolve(accepted: boolean): void;
  reject(error: unknown): void;
}

/** Writes to one run that arrive while a transaction is open go into the next one together. */
export function createCommitter(platform: Platform, onResult: (receipt: Receipt) => void): Commit {
  const lines = new Map<string, Waiting[]>();

  async function store(runId: string, writes: EpisodeWrite[], failures = 0): Promise<boolean[]> {
    try {
      return await writeEpisodes(platform.tenant(organizationOf(runId)), runId, writes);
    } catch (error) {
      if (failures === RETRY_MS.length) throw error;
      platform.log.warn({ err: error, runId }, 'a commit failed, and will be tried again');
      await sleep(RETRY_MS[failures]);
      return store(runId, writes, failures + 1);
    }
  }

  async function drain(runId: string, line: Waiting[]): Promise<void> {
    await setImmediate();
    while (line.length > 0) {
      const group = line.splice(0, MOST_WRITES);
      await store(
        runId,
        group.map(({ write }) => write),
      ).then(
        (accepted) =>
          group.forEach(({ write, resolve }, index) => {
            if (accepted[index] && write.result) onResult(write.result.receipt);
            resolve(accepted[index] ?? false);
          }),
        (error: unknown) => group.forEach(({ reject }) => reject(error)),
      );
    }
    lines.delete(runId);
  }

  return (runId, write) =>
    new Promise((resolve, reject) => {
      const line = lines.get(runId) ?? [];
      line.push({ write, resolve, reject });
      if (lines.has(runId)) return;
      lines.set(runId, line);
      void drain(runId, line);
    });
}
