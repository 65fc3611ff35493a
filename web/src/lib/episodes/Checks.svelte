<script lang="ts">
  import type { Reason } from '$lib/api/fragments';
  import { score, weight, words } from '$lib/format';
  import Badge from '$lib/ui/Badge.svelte';
  import Bar from '$lib/ui/Bar.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import type { Episode } from './episode';
  import Reasons from './Reasons.svelte';

  let { episode }: { episode: Episode } = $props();
  const contract = $derived(episode.environmentVersion.rewardContract);
  const gated = $derived(episode.gates.some(({ passed }) => !passed));
  const inLedger = $derived(episode.lostPoints.flatMap(({ reasons }) => reasons.map(({ message }) => message)));
</script>

{#snippet further(all: Reason[])}
  {const reasons = $derived(all.filter(({ message }) => !inLedger.includes(message)))}
  {#if reasons.length > 0}<div class="w-full text-muted"><Reasons episodeId={episode.id} {reasons} /></div>{/if}
{/snippet}

<Panel
  title="Gates and stages"
  hint={gated && episode.stages.length > 0 ? 'A gate failed, so the stages do not count.' : undefined}
>
  <ul class="divide-y *:flex *:flex-wrap *:items-baseline *:gap-x-3 *:gap-y-1 *:px-3.5 *:py-1.25">
    {#each episode.gates as { gate, passed, reasons } (gate.key)}
      <li>
        <span class="flex-1">{gate.label}</span>
        <span class="text-xs text-muted">{words(gate.kind)}</span>
        <span class="min-w-17"><Badge status={passed ? 'PASSED' : 'FAILED'} /></span>
        {@render further(reasons)}
      </li>
    {/each}
    {#each episode.effects as { key, required, state, reasons } (`${required} ${key}`)}
      {const right = $derived(state === (required ? 'CONFIRMED' : 'ABSENT'))}
      <li>
        <span class="flex-1">
          {contract?.[required ? 'requiredEffects' : 'forbiddenEffects'].find((each) => each.key === key)?.label ?? key}
        </span>
        <span class="text-xs text-muted">{required ? 'Required' : 'Forbidden'} effect</span>
        <span class="min-w-17">
          <Badge
            status={right ? 'PASSED' : !state || state === 'INDETERMINATE' ? 'WARNING' : 'FAILED'}
            label={words(state ?? 'unread')}
          />
        </span>
        {@render further(reasons)}
      </li>
    {/each}
    {#each episode.stages as result (result.stage.key)}
      <li>
        <span class="flex-1">{result.stage.label}</span>
        <span class="num text-xs text-muted">{weight(result.stage.weight)} ×</span>
        <span class="num font-medium">{score(result.score)}</span>
        <Bar share={result.score} class={result.score === 1 ? 'bg-good-fill' : 'bg-warn-fill'} />
        {@render further(result.reasons)}
      </li>
    {/each}
  </ul>
</Panel>
