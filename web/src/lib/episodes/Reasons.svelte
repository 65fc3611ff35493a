<script lang="ts">
  import type { Reason } from '$lib/api/fragments';
  import { inProject } from '$lib/url';

  let { episodeId, reasons }: { episodeId: string; reasons: Reason[] } = $props();
</script>

<ul class="space-y-1.5" data-sveltekit-noscroll>
  {#each reasons as { message, failureMode, stepIndexes, paths }, index (index)}
    <li class="wrap-anywhere">
      <span class="mr-1" title={paths.length > 0 ? `In the final state: ${paths.join(', ')}` : undefined}>
        {message}
      </span>
      {#each new Set(stepIndexes) as step (step)}
        <a
          class="chip mr-1 border-accent/30 bg-accent-wash text-accent hover:underline"
          href={inProject(`/episodes/${episodeId}`, { step })}
        >
          step {step}
        </a>
      {/each}
      {#if failureMode}<span class="chip">{failureMode}</span>{/if}
      {#if stepIndexes.length === 0}{#each paths as path, place (place)}<code class="ml-1 text-muted">
            {path}
          </code>{/each}{/if}
    </li>
  {/each}
</ul>
