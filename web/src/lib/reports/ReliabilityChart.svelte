<script lang="ts">
  import { percent, plural } from '$lib/format';
  import type { FamilyReport } from '$lib/runs/report';

  let { curve }: { curve: FamilyReport['reliabilityCurve'] } = $props();

  const SERIES = [
    { key: 'passAtK', name: 'pass@', meaning: 'any of k trials passes', tone: 'text-muted', dashes: '4 3' },
    { key: 'passHatK', name: 'pass^', meaning: 'all k pass', tone: 'text-accent', dashes: undefined },
  ] as const;

  let width = $state(320);
  const last = $derived(curve.at(-1));
  const x = (index: number): number => 40 + ((width - 52) * index) / Math.max(1, curve.length - 1);
  const y = (share: number | null): number => 118 - 110 * (share ?? 0);
</script>

<figure bind:clientWidth={width} class="space-y-1">
  <svg
    width="100%"
    height="140"
    role="img"
    aria-label="pass@k and pass^k, for k from 1 to {last?.k}"
    class="text-[11px]"
  >
    {#each [0, 0.5, 1] as share (share)}
      <line x1="40" x2={width - 12} y1={y(share)} y2={y(share)} class="stroke-line" />
      <text x="32" y={y(share) + 4} text-anchor="end" class="fill-muted">{share * 100}%</text>
    {/each}
    {#each curve as { k }, index (k)}
      {#if index % Math.ceil(curve.length / 10) === 0}<text
          x={x(index)}
          y="135"
          text-anchor="middle"
          class="fill-muted"
        >
          {k}
        </text>{/if}
    {/each}
    {#each SERIES as { key, name, tone, dashes } (key)}
      <g class={tone}>
        <polyline
          points={curve.map((point, index) => `${x(index)},${y(point[key])}`).join(' ')}
          stroke-dasharray={dashes}
          stroke-width="1.5"
          class="fill-none stroke-current"
        />
        {#each curve as point, index (point.k)}
          <circle cx={x(index)} cy={y(point[key])} r={curve.length > 20 ? 1.5 : 3} class="fill-current">
            <title>{name}{point.k} is {percent(point[key])}, over {plural(point.tasks, 'task')}</title>
          </circle>
        {/each}
      </g>
    {/each}
  </svg>
  <figcaption class="text-xs">
    {#each SERIES as { key, name, meaning, tone, dashes } (key)}
      <div class="flex items-center gap-2">
        <svg width="18" height="4" class={tone} aria-hidden="true">
          <path d="M0 2h18" stroke="currentColor" stroke-width="1.5" stroke-dasharray={dashes} />
        </svg>
        <span class="grow text-muted">{name}k: {meaning}</span>
        <span class="num">{name}{last?.k} <strong class="font-medium">{percent(last?.[key])}</strong></span>
      </div>
    {/each}
  </figcaption>
</figure>
