<script lang="ts">
  import { keepFresh } from '$lib/api/fresh.svelte';
  import { count, moment, plural, sum } from '$lib/format';
  import { setRun } from '$lib/runs/context';
  import ProgressBar from '$lib/runs/ProgressBar.svelte';
  import { agentTitle, droppedNote, isLive, isOpen, levelsOf, packsOf } from '$lib/runs/run';
  import RunActions from '$lib/runs/RunActions.svelte';
  import RunLineage from '$lib/runs/RunLineage.svelte';
  import RunStats from '$lib/runs/RunStats.svelte';
  import { runTrail } from '$lib/runs/trail';
  import Badge from '$lib/ui/Badge.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import Copyable from '$lib/ui/Copyable.svelte';
  import PageHeader from '$lib/ui/PageHeader.svelte';
  import Tabs from '$lib/ui/Tabs.svelte';
  import { inProject } from '$lib/url';
  import type { LayoutProps } from './$types';

  let { data, children }: LayoutProps = $props();
  const fresh = setRun(
    keepFresh(
      () => data.run,
      (run) => (isLive(run) ? 1000 : null),
    ),
  );
  const run = $derived(fresh.current);
  const path = $derived(inProject(`/runs/${run.id}`));
  const seedRange = $derived.by(() => {
    const tasks = sum(run.parts, ({ seedCount }) => seedCount);
    const ranges = new Set(run.parts.map(({ firstSeed, seedCount }) => `${firstSeed}+${seedCount}`));
    if (run.imported || ranges.size > 1) return plural(tasks, 'task');
    const seeds = Math.max(...run.parts.map(({ seedCount }) => seedCount));
    return seeds === 1 ? `Seed ${run.firstSeed}` : `Seeds ${count(run.firstSeed)}–${count(run.firstSeed + seeds - 1)}`;
  });
  const levelList = $derived.by(() => {
    const levels = levelsOf(run);
    if (levels.every((level) => level === 1)) return '';
    const isRange = levels.length > 2 && levels.every((level, index) => level - index === levels[0]);
    return `, at level${levels.length > 1 ? 's' : ''} ${isRange ? `${levels[0]}–${levels.at(-1)}` : levels.join(', ')}`;
  });
</script>

<PageHeader title="{agentTitle(run)} on {packsOf(run)}" trail={runTrail(run.id)}>
  {#snippet badges()}
    <Badge status={run.status} />
    {#if run.imported}<span class="chip" title="Another tool's results, with no receipts">imported</span>{/if}
    {#if run.scripted}<span class="chip">scripted baseline</span>{/if}
    {#if run.agentSettings}<span class="chip">{run.agentSettings.model}</span>{/if}
    {#each run.tags as tag (tag)}<a class="chip" href={inProject('/runs', { tag })}>{tag}</a>{/each}
  {/snippet}
  {#snippet details()}
    {run.openEnded
      ? 'Open-ended: its agent chooses each task'
      : (run.catalogTaskKey ?? `${seedRange} × ${plural(run.trials, 'trial')}${levelList}`)}
    · {run.imported && !run.derivation ? 'imported' : 'started'}
    {moment(run.createdAt)} by {run.startedBy}
  {/snippet}
  <RunActions {run} slugs={data.slugs} canManage={data.organization.viewerCanRun} canStart={data.canStart} />
</PageHeader>

<RunLineage {run} />
{#if run.waitReason}<Callout>
    <strong>The run is waiting.</strong>
    {run.waitReason} It goes on by itself when there is room.
  </Callout>{/if}
{#if run.stepsDroppedAt}<Callout>
    <strong>Only this run's results are kept.</strong>
    {droppedNote(run.stepsDroppedAt)} It can no longer be regraded, retried, searched by text or reviewed in the queue.
  </Callout>{/if}
{#if run.stopReason}<Callout tone="warning">
    <strong>The run {isLive(run) ? 'is stopping' : 'stopped early'}.</strong>
    {run.stopReason}
  </Callout>{/if}
{#if run.agentKind === 'EXTERNAL' && run.derivation !== 'REGRADE' && !run.openEnded && isLive(run)}
  <Callout>
    <p>Your own program plays this run. Start it with:</p>
    <Copyable label="command" text={`npx gatewright run --exec "python agent.py" --run ${run.id}`} />
  </Callout>
{/if}

{#key run.id}
  <RunStats {run} />
  {#if isLive(run) && !isOpen(run)}<ProgressBar progress={run.progress} live class="w-full" />{/if}
  <Tabs
    label="Run"
    tabs={[
      { label: 'Summary', href: path },
      { label: 'Episodes', href: `${path}/episodes` },
      { label: 'Reviews', href: `${path}/reviews` },
      ...(run.imported ? [] : [{ label: 'Weights', href: `${path}/weights` }]),
    ]}
  />
  {@render children()}
{/key}
