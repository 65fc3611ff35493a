<script lang="ts">
  import { getRun } from '$lib/runs/context';
  import Empty from '$lib/ui/Empty.svelte';
  import type { PageProps } from './$types';
  import Rescoring from './Rescoring.svelte';

  let { data }: PageProps = $props();
  const run = getRun();
  const stored = $derived(run.current.familyReports.find(({ family }) => family === data.trial?.version.family));
</script>

{#if data.trial && stored}
  <Rescoring trial={data.trial} {stored} />
{:else}
  <div class="panel"><Empty message="No pack of this run is scored by weighted stages." /></div>
{/if}
