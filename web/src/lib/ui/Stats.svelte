<script lang="ts">
  let { stats }: { stats: { label: string; value: string; note?: string; href?: string }[] } = $props();
</script>

<dl class="panel grid grid-cols-2 overflow-hidden sm:grid-cols-4 lg:auto-cols-fr lg:grid-flow-col lg:grid-cols-none">
  {#each stats as { label, value, note, href } (label)}
    <div class="-mr-px -mb-px border-r border-b px-3.5 py-2.5">
      <dt class="text-xs text-muted">{label}</dt>
      <dd class="flex flex-wrap items-baseline gap-x-1.5 tabular-nums">
        <svelte:element this={href ? 'a' : 'span'} {href} class={['text-lg font-semibold', href && 'hover:underline']}>
          {value}
        </svelte:element>
        {#if note}<span class="text-xs text-muted">{note}</span>{/if}
      </dd>
    </div>
  {/each}
</dl>
