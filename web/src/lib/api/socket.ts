import { invalidateAll } from '$app/navigation';
import { stringifyDocument, type TypedDocumentNode } from '@urql/core';
import { CloseCode, createClient, type Client } from 'graphql-ws';
import { notify } from '$lib/ui/notice.svelte';
import { lost } from './connection.svelte';

const LONGEST_WAIT_MS = 5000;

const socket = createClient({
  url: () => `${location.origin.replace(/^http/, 'ws')}/graphql`,
  retryAttempts: Infinity,
  shouldRetry: () => true,
  retryWait(retries) {
    lost.socket = true;
    return new Promise((resolve) => setTimeout(resolve, Math.min(LONGEST_WAIT_MS, 250 * 2 ** retries)));
  },
  on: {
    connected: () => (lost.socket = false),
    closed(event) {
      // The person's access changed. Loading the page again shows what is left of it.
      if ((event as CloseEvent).code === CloseCode.Forbidden) void invalidateAll();
    },
  },
});

export const subscribe: Client['subscribe'] = (payload, sink) => {
  const stop = socket.subscribe(payload, sink);
  return () => {
    stop();
    lost.socket = false;
  };
};

/** Follows a subscription whose one field is aliased `event`, and resumes it from its cursor. Returns how to stop. */
export function follow<Event extends { cursor: string }, Variables extends { after?: string | null }>(
  document: TypedDocumentNode<{ event: Event }, Variables>,
  start: NoInfer<Variables>,
  onEvent: (event: Event) => void,
): () => void {
  // graphql-ws sends this same object again after each reconnection.
  const variables = { ...start };
  const report = (errors: unknown): void =>
    notify(`Live updates stopped. ${Array.isArray(errors) ? errors[0].message : 'Reload the page.'}`);
  return subscribe<{ event: Event }>(
    { query: stringifyDocument(document), variables },
    {
      next({ data, errors }) {
        if (!data) return report(errors);
        variables.after = data.event.cursor;
        onEvent(data.event);
      },
      error: report,
      complete() {},
    },
  );
}
