<script lang="ts">
  import Empty from '$lib/ui/Empty.svelte';
  import { startCommand } from './run';

  let { slugs, canStart }: { slugs: { organizationSlug: string; projectSlug: string }; canStart: boolean } = $props();
</script>

{#if canStart}
  <Empty
    message="This project has no runs yet. Try a scripted baseline, which needs no model:"
    command={startCommand(slugs)}
  />
{:else}
  <Empty message="This project has no runs yet." />
{/if}
