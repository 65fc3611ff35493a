<script lang="ts">
  import Code from '$lib/ui/Code.svelte';
  import Fold from '$lib/ui/Fold.svelte';
  import type { FileChange } from './episode';

  let { file, open }: { file: FileChange; open: boolean } = $props();
</script>

<Fold {open} class="px-3.5 hover:bg-wash">
  {#snippet summary()}<code class="grow truncate font-semibold">{file.path}</code>{/snippet}
  {#if !file.binary}
    <div class="grid grid-cols-2 gap-2 p-3.5">
      <Code label="Before" value={file.before ?? ''} /><Code label="After" value={file.after ?? ''} />
    </div>
  {/if}
</Fold>
