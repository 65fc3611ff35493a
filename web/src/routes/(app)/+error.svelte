<script lang="ts">
  import Problem from '$lib/ui/Problem.svelte';
</script>

<Problem />
