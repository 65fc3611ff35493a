<script lang="ts">
  import { page } from '$app/state';

  const TITLES: Record<number, string> = { 403: 'Not allowed', 404: 'Not found', 503: 'No connection' };
  // SvelteKit's own words, for an unknown address and for a page whose code could not be fetched.
  const PLAINER: Record<string, string> = {
    'Not Found': 'There is no page at this address.',
    'Internal Error': 'The server may be out of reach, or newer than this tab. Trying again loads the page afresh.',
  };
  const message = $derived(page.error?.message ?? '');
  const title = $derived(TITLES[page.status] ?? 'This page could not be loaded');
</script>

<svelte:head><title>{title} · Gatewright</title></svelte:head>

<div class="mx-auto max-w-md space-y-3 px-4 py-24 text-center">
  <h1 class="text-xl font-semibold">{title}</h1>
  <p class="text-muted">{PLAINER[message] ?? message}</p>
  <div class="flex justify-center gap-2">
    <button class="btn" onclick={() => location.reload()}>Try again</button>
    {#if page.url.search}<a class="btn" href={page.url.pathname}>Clear the filters</a>{/if}
    <a class="btn" href="/">Go home</a>
  </div>
</div>
