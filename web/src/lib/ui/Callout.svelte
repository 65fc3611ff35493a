<script lang="ts">
  import type { Snippet } from 'svelte';

  let { tone = 'note', children }: { tone?: keyof typeof TONES; children: Snippet } = $props();
  const TONES = {
    note: 'border-accent/30 bg-accent-wash',
    warning: 'border-warn/30 bg-warn-wash',
    error: 'border-bad/30 bg-bad-wash text-bad',
  };
</script>

<div
  role={tone === 'error' ? 'alert' : 'status'}
  class="space-y-2 rounded-lg border px-3.5 py-2.5 wrap-anywhere {TONES[tone]}"
>
  {@render children()}
</div>
