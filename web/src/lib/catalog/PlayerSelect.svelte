<script lang="ts">
  import ParamSelect from '$lib/ui/ParamSelect.svelte';
</script>

<ParamSelect
  label="Who plays Start and Reset"
  name="agent"
  options={[
    ['', 'Start with oracle (scripted)'],
    ['nop', 'Start with nop (scripted)'],
    ['agent', 'Start with the default agent'],
    ['multi_agent', 'Start with the default team'],
  ]}
/>
