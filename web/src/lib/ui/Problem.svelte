<script lang="ts">
  import { page } from '$app/state';

  const TITLES: Record<number, string> = { 403: 'Not allowed', 404: 'Not found', 503: 'No connection' };
  const title = $derived(TITLES[page.status] ?? 'This page could not be loaded');
</script>

<svelte:head><title>{title} · Gatewright</title></svelte:head>

<div class="mx-auto max-w-md space-y-3 px-4 py-24 text-center">
  <h1 class="text-xl font-semibold">{title}</h1>
  <p class="text-muted">{page.error?.message}</p>
  <div class="flex justify-center gap-2">
    <button class="btn" onclick={() => location.reload()}>Try again</button>
    {#if page.url.search}<a class="btn" href={page.url.pathname}>Clear the filters</a>{/if}
    <a class="btn" href="/">Go home</a>
  </div>
</div>
