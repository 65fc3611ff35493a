<script lang="ts">
  import type { Snippet } from 'svelte';
  import Copyable from './Copyable.svelte';

  let { message, command, children }: { message: string; command?: string; children?: Snippet } = $props();
</script>

<div class="flex flex-col items-center gap-3 px-4 py-8 text-center">
  <p class="text-muted">{message}</p>
  {#if command}<Copyable label="command" text={command} />{/if}
  {@render children?.()}
</div>
