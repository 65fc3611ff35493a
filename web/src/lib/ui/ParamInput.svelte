<script lang="ts">
  import { param, setParams } from '$lib/url';

  let { label, name, type = 'search' }: { label: string; name: string; type?: 'search' | 'number' } = $props();
</script>

<input
  {type}
  aria-label={label}
  placeholder={label}
  class="input w-32"
  value={param(name)}
  onchange={({ currentTarget }) => setParams({ [name]: currentTarget.value.trim() })}
/>
