<script lang="ts" module>
  export const figureColumns = (k: number): string[] => [
    '#Mean total',
    '#Passed',
    '#Hard rules',
    `#pass^${k}`,
    '#False claims',
    '#Mean cost',
    '#Mean time',
  ];
</script>

<script lang="ts">
  import { cost, duration, percent, score } from '$lib/format';
  import RateCell from '$lib/reports/RateCell.svelte';
  import type { Figures } from './leaderboard';

  let { figures }: { figures: Figures } = $props();
</script>

<td class="num">
  <span class="font-medium">{score(figures.meanTotal)}</span>
  {#if figures.standardError !== null}<span class="text-[11px] text-muted max-sm:block">
      ±{score(figures.standardError)}
    </span>{/if}
</td>
<RateCell rate={figures.passRate} />
<RateCell rate={figures.hardRulePassRate} />
<td class="num">{percent(figures.passHatK)}</td>
<td class="num">{percent(figures.falseClaimRate.value)}</td>
<td class="num">{cost(figures.perEpisode.costUsd)}</td>
<td class="num">{duration(figures.perEpisode.seconds)}</td>
