<script lang="ts">
  let { share, class: fill = 'bg-muted' }: { share: number | null; class?: string } = $props();
</script>

<span
  class="inline-block h-1.5 w-17 max-sm:w-10 shrink-0 overflow-hidden rounded-full bg-line align-middle"
  aria-hidden="true"
>
  <span class="block h-full {fill}" style:width="{(share ?? 0) * 100}%"></span>
</span>
