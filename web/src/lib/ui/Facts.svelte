<script lang="ts">
  let { facts }: { facts: Record<string, string | null | undefined> } = $props();
</script>

<dl class="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1.5">
  {#each Object.entries(facts).filter(([, value]) => value) as [name, value] (name)}
    <dt class="text-muted">{name}</dt>
    <dd class="whitespace-pre-wrap tabular-nums wrap-anywhere">{value}</dd>
  {/each}
</dl>
