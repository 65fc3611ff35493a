<script lang="ts">
  let { value, label }: { value: unknown; label: string } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<pre
  role="group"
  aria-label={label}
  tabindex="0"
  class="max-h-80 overflow-auto rounded-md bg-wash px-2.5 py-2 whitespace-pre-wrap wrap-anywhere">{typeof value ===
  'string'
    ? value
    : JSON.stringify(value, null, 2)}</pre>
