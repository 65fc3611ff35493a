<script lang="ts">
  import type { RunRow } from '$lib/api/fragments';
  import { DASH, percent, signedPoints } from '$lib/format';
  import { inProject } from '$lib/url';

  interface Props {
    /** Newest first. */
    runs: RunRow[];
    family: string;
    agentDigest: string;
  }
  let { runs, family, agentDigest }: Props = $props();

  const MOST_POINTS = 12;
  // The line fills its height, but a wobble of a point or two must not look like a cliff.
  const LEAST_SPAN = 0.2;
  const points = $derived(
    runs
      .filter((run) => run.agentDigest === agentDigest && run.status === 'COMPLETED')
      .flatMap(({ id, familyReports }) => {
        const report = familyReports.find((each) => each.family === family);
        return report && report.allGates.value !== null ? [{ id, gates: report.allGates.value }] : [];
      })
      .slice(0, MOST_POINTS)
      .reverse(),
  );
  const [before, latest] = $derived([points.at(-2), points.at(-1)]);
  const x = (index: number): number => 3 + (58 * index) / (points.length - 1);
  const rates = $derived(points.map(({ gates }) => gates));
  const [lowest, highest] = $derived([Math.min(...rates), Math.max(...rates)]);
  const y = (rate: number): number =>
    10 - (14 * (rate - (lowest + highest) / 2)) / Math.max(LEAST_SPAN, highest - lowest);
</script>

{#if before && latest}
  {const change = $derived(latest.gates - before.gates)}
  {const summary = $derived(`All gates, run by run: ${points.map(({ gates }) => percent(gates)).join(', ')}`)}
  <a
    href={inProject('/compare', { base: before.id, candidate: latest.id, metric: 'ALL_GATES' })}
    class="group flex items-center justify-end gap-2"
  >
    <svg width="64" height="20" role="img" aria-label={summary}>
      <title>{summary}</title>
      <polyline
        points={points.map(({ gates }, index) => `${x(index)},${y(gates)}`).join(' ')}
        class="fill-none stroke-muted"
        stroke-width="1.25"
      />
      <circle cx={x(points.length - 1)} cy={y(latest.gates)} r="2.25" class="fill-accent" />
    </svg>
    <span
      class="w-15 group-hover:underline"
      title="The change in the share that passed all gates, in percentage points, since the run before. Open it to see whether chance explains it."
    >
      {signedPoints(change)}
    </span>
  </a>
{:else}
  <span class="text-muted" title="A trend needs two completed runs">{DASH}</span>
{/if}
