<script lang="ts">
  import Field from '$lib/ui/Field.svelte';
  import type { Agent } from './agents';

  let { members: stored }: { members?: Agent['settings']['members'] } = $props();
  let members = $derived(stored ?? []);
</script>

{#each members as member, index (member)}
  <fieldset class="space-y-2 rounded-md border p-3">
    <legend class="px-1 text-xs text-muted">Member {index + 1}</legend>
    <div class="grid grid-cols-2 gap-3">
      <Field label="Name" name="memberName" value={member.name} required />
      <Field
        label="Tools"
        name="memberTools"
        value={member.tools.join(', ')}
        placeholder="list_*, send_message"
        required
      />
    </div>
    <Field label="Prompt" name="memberPrompt" rows={2} value={member.prompt} required />
    <button type="button" class="link text-xs" onclick={() => (members = members.filter((other) => other !== member))}>
      Remove this member
    </button>
  </fieldset>
{/each}
<div class="flex items-center gap-2">
  <button type="button" class="btn" onclick={() => (members = [...members, { name: '', prompt: '', tools: [] }])}>
    Add a member
  </button>
  {#if members.length === 0}<span class="text-xs text-muted">With none, the default team plays.</span>{/if}
</div>
