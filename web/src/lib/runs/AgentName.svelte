<script lang="ts">
  let { agent }: { agent: { agentLabel: string; scripted: boolean } } = $props();
</script>

{agent.agentLabel}
{#if agent.scripted}<span class="chip sm:ml-0.5" title="A scripted baseline, not a model"> scripted </span>{/if}
