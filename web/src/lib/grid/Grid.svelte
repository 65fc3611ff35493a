<script lang="ts">
  import { resultOf } from '$lib/episodes/result';
  import { count, score, words } from '$lib/format';
  import Icon from '$lib/ui/Icon.svelte';
  import { inProject } from '$lib/url';
  import { layOut, MARKS, nearest, type Spot } from './layout';
  import type { GridWindow } from './window.svelte';

  interface Props {
    name: string;
    view: GridWindow;
    /** Where a click goes while no episode is under the cursor. */
    listPath: string;
    onTurn: (seed: number) => void;
  }
  let { name, view, listPath, onTurn }: Props = $props();

  const MOVES: Record<string, Spot> = {
    ArrowLeft: { x: -1, y: 0 },
    ArrowRight: { x: 1, y: 0 },
    ArrowUp: { x: 0, y: -1.3 },
    ArrowDown: { x: 0, y: 1.3 },
  };

  let width = $state(320);
  let cursor = $state(-1);
  const seeds = $derived(view.lastSeed - view.firstSeed + 1);
  const { spots, size } = $derived(layOut(seeds, view.trials, width));
  const rows = $derived(Math.max(...spots.map(({ y }) => y)) + 1);
  const [spot, cell] = $derived([spots[cursor], view.cells[cursor]]);

  // One path for each result, so that a thousand cells are seven elements.
  const backdrop = $derived(spots.map(({ x, y }) => `M${x} ${y}${MARKS.QUEUED.shape}`).join(''));
  const paths = $derived.by(() => {
    const byFill: Record<string, string> = {};
    for (const [index, { x, y }] of spots.entries()) {
      const episode = view.cells[index];
      if (!episode) continue;
      const { shape, fill } = MARKS[resultOf(episode)];
      byFill[fill] = `${byFill[fill] ?? ''}M${x} ${y}${shape}`;
    }
    return Object.entries(byFill);
  });

  function point({ currentTarget, clientX, clientY }: PointerEvent & { currentTarget: Element }): void {
    const { left, top } = currentTarget.getBoundingClientRect();
    cursor = nearest(spots, { x: (clientX - left) / size - 0.5, y: (clientY - top) / size - 0.5 });
  }

  function onkeydown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    cursor = spot ? nearest(spots, { x: spot.x + move.x, y: spot.y + move.y }) : 0;
  }
</script>

<div bind:clientWidth={width} class="min-w-0">
  <div class="flex h-6 items-center gap-1.5 text-xs">
    <span class="grow truncate font-medium">{name}</span>
    <span class="shrink-0 text-muted tabular-nums" aria-live={cell ? 'polite' : 'off'}>
      {#if cell}
        #{cell.seed}, trial {cell.trial}: {words(resultOf(cell))} {cell.total === null ? '' : score(cell.total)}
      {:else if view.loading}
        Loading…
      {:else if seeds < view.plan.seedCount || view.trials < view.plan.trials}
        seeds {count(view.firstSeed)}–{count(view.lastSeed)}{view.trials < view.plan.trials
          ? `, first ${count(view.trials)} trials`
          : ''}
      {/if}
    </span>
    {#if seeds < view.plan.seedCount}
      <button
        class="btn h-5 px-0.5"
        aria-label="Earlier seeds of {name}"
        disabled={view.firstSeed === view.plan.firstSeed}
        onclick={() => onTurn(view.firstSeed - 1)}
      >
        <Icon name="previous" />
      </button>
      <button
        class="btn h-5 px-0.5"
        aria-label="Later seeds of {name}"
        disabled={view.lastSeed === view.finalSeed}
        onclick={() => onTurn(view.lastSeed + 1)}
      >
        <Icon name="next" />
      </button>
    {/if}
  </div>
  <a
    href={cell ? inProject(`/episodes/${cell.id}`) : listPath}
    aria-label="Episodes of {name}. Arrow keys choose one."
    class="block"
    onpointermove={point}
    onpointerdown={point}
    onpointerleave={({ pointerType }) => pointerType === 'mouse' && (cursor = -1)}
    onblur={() => (cursor = -1)}
    {onkeydown}
  >
    <svg width="100%" height={rows * size} class="overflow-visible" aria-hidden="true">
      <g transform="scale({size})">
        <path d={backdrop} class={MARKS.QUEUED.fill} />
        {#each paths as [fill, d] (fill)}<path {d} class={fill} />{/each}
        {#if spot}<rect
            x={spot.x - 0.08}
            y={spot.y - 0.08}
            width="1"
            height="1"
            stroke-width="0.16"
            class="fill-none stroke-ink"
          />{/if}
      </g>
    </svg>
  </a>
</div>
