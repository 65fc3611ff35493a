<script lang="ts">
  import type { Version } from './catalog';

  let { version }: { version: Pick<Version, 'simulated' | 'sandboxProvider'> } = $props();
</script>

<ul class="flex flex-wrap gap-1" aria-label="What the agent can reach">
  {#if version.sandboxProvider === 'ISOLATED'}<li class="chip text-accent">Sandboxed terminal</li>{/if}
  {#each version.simulated as { key, label } (key)}<li class="chip whitespace-normal">{label}</li>{/each}
</ul>
