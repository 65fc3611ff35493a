<script lang="ts">
  import Callout from '$lib/ui/Callout.svelte';
  import type { LayoutProps } from './$types';

  let { data, children }: LayoutProps = $props();
</script>

{#if data.project.archivedAt}<Callout>This project is archived. It stays readable, and takes no new run.</Callout>{/if}
{@render children()}
