<script lang="ts">
  import { signed } from '$lib/format';
  import { STATUSES } from '$lib/ui/status';
  import type { Difference } from './comparison';

  /** `reach` is the difference at either edge, the same for all the intervals of a page. */
  let { difference, reach }: { difference: Difference; reach: number } = $props();
  const { mean, low, high, conclusion } = $derived(difference);
  const x = (value: number): string => `${50 + (47 * value) / reach}%`;
</script>

<svg
  width="100%"
  height="20"
  role="img"
  aria-label="95% interval from {signed(low)} to {signed(high)}"
  class="min-w-32 {STATUSES[conclusion][1]}"
>
  <line x1="0" x2="100%" y1="10" y2="10" class="stroke-line" />
  <line x1="50%" x2="50%" y1="0" y2="20" class="stroke-edge" />
  {#if low !== null && high !== null}<line
      x1={x(low)}
      x2={x(high)}
      y1="10"
      y2="10"
      stroke-width="2"
      class="stroke-current"
    />{/if}
  {#if mean !== null}<circle cx={x(mean)} cy="10" r="3.5" class="fill-current" />{/if}
</svg>
