<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  interface Props {
    open?: boolean;
    /** For the summary line. */
    class?: string;
    summary: Snippet;
    children: Snippet;
  }
  let { open = $bindable(false), class: classes = '', summary, children }: Props = $props();
</script>

<details bind:open>
  <summary class="flex min-h-7.5 items-center gap-2 -outline-offset-2 {classes}">
    <span class="text-muted"><Icon name={open ? 'open' : 'next'} /></span>
    {@render summary()}
  </summary>
  {#if open}{@render children()}{/if}
</details>
