<script lang="ts">
  import { count, percent, plural, words } from '$lib/format';
  import Table from '$lib/ui/Table.svelte';
  import { here, param } from '$lib/url';
  import type { Causes } from './search';

  let { counts }: { counts: Causes } = $props();

  /** Null when the link would replace a filter, and so list more episodes than its row counts. */
  function pathOf({ kind, key }: Causes['causes'][number]): string | null {
    if (kind === 'UNSCORED') return here({ by: null, show: 'unscored' });
    const [name, value] = kind === 'FAILURE_MODE' ? ['mode', key] : ['lostOn', `${kind}:${key}`];
    return param(name) === '' || param(name) === value ? here({ by: null, [name]: value }) : null;
  }
</script>

<p class="px-3.5 py-2 text-muted">
  {count(counts.matched)} of {plural(counts.searched, 'episode')} match.
  {#if counts.causes.length > 0}An episode counts under each of its causes.{:else if counts.matched > 0}None lost a
    point.{/if}
  {#if !counts.complete}<strong class="text-warn">The time ran out before the rest were searched.</strong>{/if}
</p>
{#if counts.causes.length > 0}
  <div class="border-t">
    <Table label="Causes" columns={['Cause', 'Kind', '#Episodes', '#Share']} minor={['Kind']}>
      {#each counts.causes as cause (`${cause.kind} ${cause.key}`)}
        {const path = $derived(pathOf(cause))}
        <tr>
          <td class="fill py-1 whitespace-normal">
            {#if path}<a class="link" href={path}>{cause.label}</a>{:else}{cause.label}{/if}
          </td>
          <td class="text-muted">{words(cause.kind)}</td>
          <td class="num">{count(cause.episodes)}</td>
          <td class="num">{percent(cause.episodes / counts.matched)}</td>
        </tr>
      {/each}
    </Table>
  </div>
{/if}
