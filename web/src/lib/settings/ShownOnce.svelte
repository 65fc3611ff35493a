<script lang="ts">
  import Callout from '$lib/ui/Callout.svelte';
  import Copyable from '$lib/ui/Copyable.svelte';

  let { label, secret = $bindable(), advice }: { label: string; secret: string | null; advice: string } = $props();
</script>

{#if secret}
  <Callout>
    <p><strong>Copy the {label} now. It is shown only this once.</strong> {advice}</p>
    <div class="flex flex-wrap items-center gap-2">
      <Copyable {label} text={secret} />
      <button class="btn" onclick={() => (secret = null)}>Done</button>
    </div>
  </Callout>
{/if}
