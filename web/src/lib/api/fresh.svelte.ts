import { invalidateAll } from '$app/navigation';
import { isHttpError } from '@sveltejs/kit';
import { lost } from './connection.svelte';

/** What a route loaded, and how to ask for it again. */
export interface Refreshable<Value> {
  value: Value;
  fetch: () => Promise<Value>;
}

export async function refreshable<Value>(fetch: () => Promise<Value>): Promise<Refreshable<Value>> {
  return { value: await fetch(), fetch };
}

// A slow answer lengthens the wait, so that an open page takes only a small share of a busy server.
const REST_PER_WORK = 4;

/** Asks again after `waitMs`, until that gives null. Through an outage the last answer stays on the page. */
export function keepFresh<Value>(
  source: () => Refreshable<Value>,
  waitMs: (value: Value) => number | null,
): { readonly current: Value } {
  let answer = $derived({ value: source().value, tookMs: 0 });

  $effect(() => {
    const { value, tookMs } = answer;
    const wait = waitMs(value);
    if (wait === null) return;
    let wanted = true;
    const timer = setTimeout(ask, Math.max(wait, tookMs * REST_PER_WORK));

    async function ask(): Promise<void> {
      const started = performance.now();
      try {
        const next = document.hidden ? value : await source().fetch();
        lost.requests = false;
        if (wanted) answer = { value: next, tookMs: performance.now() - started };
      } catch (failure) {
        if (!wanted) return;
        if (!isHttpError(failure) || failure.status < 500) return invalidateAll();
        lost.requests = true;
        answer = { value, tookMs: 0 };
      }
    }

    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  });
  $effect(() => () => (lost.requests = false));

  return {
    get current() {
      return answer.value;
    },
  };
}
