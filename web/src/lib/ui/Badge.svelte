<script lang="ts">
  import { words } from '$lib/format';
  import Icon from './Icon.svelte';
  import { STATUSES, type Status } from './status';

  let { status, label }: { status: Status; label?: string } = $props();
  const [icon, tone] = $derived(STATUSES[status]);
</script>

<span class="inline-flex items-center gap-1.5 align-top text-sm font-medium whitespace-nowrap {tone}">
  <Icon name={icon} />{label ?? words(status)}
</span>
