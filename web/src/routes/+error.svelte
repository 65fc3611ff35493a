<script lang="ts">
  import Problem from '$lib/ui/Problem.svelte';
</script>

<main><Problem /></main>
