<script lang="ts">
  import type { Organization } from '$lib/frame/viewer';
  import type { Access } from './access';
  import RoleField from './RoleField.svelte';

  let { organization, access }: { organization: Organization; access?: Access } = $props();
  let role = $derived(access?.role ?? 'ANALYST');
  let limited = $derived(Boolean(access?.projectIds));
</script>

<RoleField roles={organization.viewerCanGrant} bind:role />
{#if role !== 'OWNER'}
  <label class="flex items-center gap-2 font-medium">
    <input type="checkbox" name="limited" bind:checked={limited} />Limit to named projects
  </label>
  {#if limited}
    <div role="group" aria-label="Projects" class="space-y-1.5 pl-5">
      {#each organization.projects as { id, name } (id)}
        <label class="flex items-center gap-2">
          <input type="checkbox" name="projectIds" value={id} checked={access?.projectIds?.includes(id)} />{name}
        </label>
      {/each}
    </div>
  {/if}
{/if}
