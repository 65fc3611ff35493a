<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    /** A heading that starts with # is over numbers. One that starts with _ is only for screen readers. */
    columns: string[];
    children: Snippet;
  }
  let { label, columns, children }: Props = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<div class="relative overflow-x-auto rounded-b-lg" role="group" aria-label={label} tabindex="0">
  <table class="dense" aria-label={label}>
    <thead>
      <tr>
        {#each columns as column, index (index)}
          <th scope="col" class={{ num: column.startsWith('#') }}>
            <span class={{ 'sr-only': column.startsWith('_') }}>{column.replace(/^[#_]/, '')}</span>
          </th>
        {/each}
      </tr>
    </thead>
    <tbody>{@render children()}</tbody>
  </table>
</div>
