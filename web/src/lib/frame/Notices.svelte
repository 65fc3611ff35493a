<script lang="ts">
  import { afterNavigate } from '$app/navigation';
  import { navigating } from '$app/state';
  import { lost } from '$lib/api/connection.svelte';
  import Badge from '$lib/ui/Badge.svelte';
  import Icon from '$lib/ui/Icon.svelte';
  import { notice, notify } from '$lib/ui/notice.svelte';

  afterNavigate(() => notify(''));
</script>

{#if navigating.to}
  <div
    role="progressbar"
    aria-label="Loading"
    class="fixed top-0 z-50 h-0.5 w-11/12 bg-accent transition-[width] delay-100 duration-3000 ease-out starting:w-0"
  ></div>
{/if}

<div role="status" class="pointer-events-none fixed inset-x-3 bottom-4 z-50 flex flex-col items-center gap-2">
  {#if lost.requests || lost.socket}
    <div class="panel flex flex-wrap gap-x-2 border-accent bg-accent-wash px-3.5 py-2 shadow-lg">
      <Badge status="RUNNING" label="Reconnecting…" /><span class="text-muted">The page will catch up by itself.</span>
    </div>
  {/if}
  {#if notice.message}
    <div
      class="panel pointer-events-auto flex max-w-xl items-center gap-3 border-bad/40 py-2 pr-2 pl-3.5 text-bad shadow-lg"
    >
      {notice.message}
      <button class="btn h-6 px-1 text-ink" aria-label="Dismiss" onclick={() => notify('')}>
        <Icon name="close" />
      </button>
    </div>
  {/if}
</div>
