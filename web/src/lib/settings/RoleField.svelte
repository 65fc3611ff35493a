<script lang="ts">
  import type { Schema } from '$lib/api/graphql';
  import { words } from '$lib/format';
  import Field from '$lib/ui/Field.svelte';
  import { ROLE_MEANINGS } from './access';

  let { roles, role = $bindable('ANALYST') }: { roles: Schema<'Role'>[]; role?: Schema<'Role'> } = $props();
</script>

<Field
  label="Role"
  name="role"
  options={roles.map((each) => [each, words(each)])}
  hint={ROLE_MEANINGS[role]}
  bind:value={role}
/>
