import type { Tenant } from '../platform/platform.ts';
import { loadEpisodes, type Episode, type Part, type Run } from '../runs/index.ts';

/** The started episodes of these parts, a few at a time, with no transaction open in between. */
export async function* episodePages(tenant: Tenant, run: Run, parts: Part[], size = 500): AsyncGenerator<Episode[]> {
  for (const { firstOrdinal, started } of parts) {
    const end = firstOrdinal + started;
    for (let from = firstOrdinal; from < end; from += size) {
      yield tenant.db((tx) => loadEpisodes(tx, run, { ordinal: { gte: from, lt: Math.min(end, from + size) } }));
    }
  }
}
