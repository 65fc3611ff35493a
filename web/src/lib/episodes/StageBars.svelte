<script lang="ts">
  import type { EpisodeRow } from '$lib/api/fragments';
  import { weight } from '$lib/format';

  let { stages }: Pick<EpisodeRow, 'stages'> = $props();
  const summary = $derived(stages.map(({ stage, score }) => `${stage.label}: ${weight(score)}`).join('\n'));
</script>

{#if stages.length > 0}
  <span role="img" aria-label={summary} title={summary} class="inline-flex h-3.5 gap-0.5 align-middle">
    {#each stages as { score }, index (index)}
      <span class="flex w-1.5 items-end overflow-hidden rounded-xs bg-line">
        <span class={['w-full', score === 1 ? 'bg-good-fill' : 'bg-warn-fill']} style:height="{score * 100}%"></span>
      </span>
    {/each}
  </span>
{/if}
