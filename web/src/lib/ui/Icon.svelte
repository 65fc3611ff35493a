<script lang="ts">
  import { ICONS, type IconName } from './icons';

  let { name }: { name: IconName } = $props();
</script>

<svg
  viewBox="0 0 16 16"
  aria-hidden="true"
  class={['size-3.5 shrink-0 fill-none stroke-current', name === 'running' && 'motion-safe:animate-spin']}
>
  <path d={ICONS[name]} stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round" />
</svg>
