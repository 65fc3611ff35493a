<script lang="ts">
  /** `about` names the row of the table above, and is left out when there is only one. */
  let { rows }: { rows: { about: string; caveats: string[] }[] } = $props();
  /** Each caveat once, with all the rows that have it. */
  const notes = $derived(
    [...new Set(rows.flatMap(({ caveats }) => caveats))].map((caveat) => ({
      caveat,
      about: rows
        .filter(({ caveats }) => caveats.includes(caveat))
        .map((row) => row.about)
        .join('; '),
    })),
  );
</script>

{#if notes.length > 0}
  <ul aria-label="Caveats" class="space-y-1 border-t bg-warn-wash px-3.5 py-2.5 text-xs wrap-anywhere">
    {#each notes as { about, caveat } (caveat)}
      <li>
        {#if rows.length > 1}<span class="font-medium">{about}:</span>{/if}
        {caveat}
      </li>
    {/each}
  </ul>
{/if}
