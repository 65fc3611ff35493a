<script lang="ts">
  import type { EpisodeRow, Ledger as LedgerData } from '$lib/api/fragments';
  import Ledger from '$lib/episodes/Ledger.svelte';
  import { resultOf } from '$lib/episodes/result';
  import { score } from '$lib/format';
  import Badge from '$lib/ui/Badge.svelte';
  import Empty from '$lib/ui/Empty.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import { inProject } from '$lib/url';

  let { title, trials }: { title: string; trials: (LedgerData & Pick<EpisodeRow, 'trial' | 'status' | 'passed'>)[] } =
    $props();
  const [worst] = $derived(
    trials.filter(({ total }) => total !== null).sort((a, b) => (a.total ?? 0) - (b.total ?? 0)),
  );
</script>

<Panel {title} hint={worst && trials.length > 1 ? `Its lowest is trial ${worst.trial}` : undefined}>
  <ul class="flex flex-wrap gap-1.5 border-b px-3.5 py-2">
    {#each trials as episode (episode.id)}
      <li>
        <a
          class={['btn h-6 px-1.5 tabular-nums', episode !== worst && 'border-line']}
          href={inProject(`/episodes/${episode.id}`)}
          title="Open trial {episode.trial}"
        >
          <Badge status={resultOf(episode)} label={score(episode.total)} />
        </a>
      </li>
    {/each}
  </ul>
  {#if worst}<Ledger ledger={worst} />{:else}<Empty message="No trial was scored." />{/if}
</Panel>
