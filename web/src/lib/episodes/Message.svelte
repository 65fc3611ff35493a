<script lang="ts">
  import { words } from '$lib/format';
  import Fold from '$lib/ui/Fold.svelte';
  import type { Step } from './episode';

  let { message }: { message: Step['messages'][number] } = $props();
  const { kind, actor, text } = $derived(message);
  // What the model was given, and what it thought, are long and seldom the point.
  const folded = $derived(['SYSTEM', 'USER', 'REASONING'].includes(kind));
  const heading = $derived(kind === 'TEXT' ? actor : `${words(kind)} · ${actor}`);
</script>

<div class="mx-3.5 my-2 border-l-2 border-edge pl-3">
  {#if folded}
    <Fold class="text-muted">
      {#snippet summary()}<span class="text-xs whitespace-nowrap">{heading}</span><span class="truncate">
          {text.slice(0, 200)}
        </span>{/snippet}
      <p class="pb-1 whitespace-pre-wrap wrap-anywhere">{text}</p>
    </Fold>
  {:else}
    <p class="text-xs text-muted">{heading}</p>
    <p class="whitespace-pre-wrap wrap-anywhere">{text}</p>
  {/if}
</div>
