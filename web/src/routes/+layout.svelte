<script lang="ts">
  import '../app.css';
  import Notices from '$lib/frame/Notices.svelte';
  import { theme } from '$lib/frame/theme.svelte';
  import type { LayoutProps } from './$types';

  let { children }: LayoutProps = $props();

  $effect.pre(() => {
    document.documentElement.dataset['theme'] = theme.name;
  });
</script>

{@render children()}
<Notices />
