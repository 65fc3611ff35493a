<script lang="ts">
  import type { Progress } from '$lib/api/fragments';
  import { ended } from './run';

  let { progress, live, class: size = 'w-16' }: { progress: Progress; live: boolean; class?: string } = $props();
  const width = (episodes: number): string => `${(100 * episodes) / progress.planned}%`;
</script>

<div
  role="progressbar"
  aria-label="Episodes ended"
  aria-valuemax={progress.planned}
  aria-valuenow={ended(progress)}
  class="flex h-1.5 overflow-hidden rounded-full bg-line {size}"
>
  <div
    class={['transition-[width] duration-700', live ? 'bg-accent' : 'bg-edge']}
    style:width={width(progress.scored)}
  ></div>
  <div class="bg-warn-fill" style:width={width(progress.unscored)}></div>
  <div class="bg-accent/30" style:width={width(progress.running)}></div>
</div>
