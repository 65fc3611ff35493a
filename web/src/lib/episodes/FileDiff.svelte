<script lang="ts">
  import { count } from '$lib/format';
  import Fold from '$lib/ui/Fold.svelte';
  import { diffLines, hunksOf } from './diff';
  import type { FileChange } from './episode';

  const LINES_AT_FIRST = 5000;
  const TONES = { ' ': '', '+': 'bg-good-wash', '-': 'bg-bad-wash' };

  let { file, open }: { file: FileChange; open: boolean } = $props();
  let most = $state(LINES_AT_FIRST);
  const lines = $derived(file.binary ? [] : diffLines(file.before, file.after));
  const marked = (wanted: string): string => count(lines.filter(({ mark }) => mark === wanted).length);
</script>

<Fold {open} class="px-3.5 hover:bg-wash">
  {#snippet summary()}
    <code class="grow truncate font-semibold">{file.path}</code>
    {#if file.before === null}<span class="chip">new</span>{:else if file.after === null}<span class="chip">
        removed
      </span>{/if}
    {#if file.binary}
      <span class="chip">binary</span>
    {:else}
      <span class="num text-xs text-good">+{marked('+')}</span><span class="num text-xs text-bad">−{marked('-')}</span>
    {/if}
  {/snippet}
  {#each hunksOf(lines.slice(0, most)) as hunk, index (index)}
    <div class={['border-t py-1 font-mono text-xs leading-5', index > 0 && 'border-dashed']}>
      {#each hunk as { mark, text, number }, place (place)}
        <div class="flex pr-3.5 {TONES[mark]}">
          <span class="num w-11 shrink-0 text-muted select-none">{number}</span>
          <span class="w-6 shrink-0 text-center select-none">{mark}</span>
          <span class="min-w-0 whitespace-pre-wrap wrap-anywhere">{text}</span>
        </div>
      {/each}
    </div>
  {:else}
    {#if lines.length <= most}<p class="border-t px-3.5 py-2 text-muted">
        There is no changed line of text to show.
      </p>{/if}
  {/each}
  {#if lines.length > most}
    <button class="link h-8 w-full border-t px-3.5 text-left text-xs" onclick={() => (most *= 2)}>
      Show more of this file
    </button>
  {/if}
</Fold>
