<script lang="ts">
  import type { StateChange } from './episode';
  import { inline } from '$lib/values';

  let { changes }: { changes: StateChange[] } = $props();
</script>

<ul class="space-y-1 font-mono text-xs leading-5 wrap-anywhere">
  {#each changes as { path, before, after }, index (index)}
    <li>
      <span class="text-muted">{path}</span>
      {#if before !== null}<del class="rounded bg-bad-wash px-1 text-bad">{inline(before, 1)}</del>{/if}
      {#if after !== null}→ <ins class="rounded bg-good-wash px-1 text-good no-underline">{inline(after, 1)}</ins>{/if}
    </li>
  {/each}
</ul>
