<script lang="ts">
  import type { Connection } from '$lib/api/client';
  import { here, param } from '$lib/url';
  import Icon from './Icon.svelte';

  let { pageInfo }: Pick<Connection<unknown>, 'pageInfo'> = $props();
</script>

{#if pageInfo.hasNextPage || param('after')}
  <nav aria-label="Pages" class="flex justify-end gap-2 border-t px-3.5 py-2">
    {#if param('after')}<a class="btn" href={here({ after: null })}>First page</a>{/if}
    {#if pageInfo.hasNextPage}
      <a class="btn" href={here({ after: pageInfo.endCursor })}>Next page<Icon name="next" /></a>
    {/if}
  </nav>
{/if}
