<script lang="ts">
  import EpisodeTable from '$lib/episodes/EpisodeTable.svelte';
  import { watchRun } from '$lib/grid/watch';
  import { isLive } from '$lib/runs/run';
  import Empty from '$lib/ui/Empty.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import type { PageData } from './$types';

  let { start }: { start: PageData['start'] } = $props();
  let episodes = $derived(start.first.nodes);

  $effect(() => {
    if (isLive(start)) return watchRun(start.id, start.cursor, (news) => (episodes = [...episodes, ...news].slice(-1)));
  });
</script>

<Panel title="The episode" hint="Open it for its steps and the arithmetic of its score.">
  {#if episodes.length > 0}<EpisodeTable {episodes} />{:else}<Empty message="It has not started." />{/if}
</Panel>
