<script lang="ts">
  import { mutate } from '$lib/api/client';
  import { keepFresh } from '$lib/api/fresh.svelte';
  import { graphql } from '$lib/api/graphql';
  import { count } from '$lib/format';
  import Bar from '$lib/ui/Bar.svelte';
  import Field from '$lib/ui/Field.svelte';
  import type { Fields } from '$lib/ui/fields';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import Table from '$lib/ui/Table.svelte';
  import type { PageProps } from './$types';

  const Update = graphql(`
    mutation QuotaUpdate($input: OrganizationUpdateInput!) {
      result: organizationUpdate(input: $input) {
        userErrors {
          message
        }
      }
    }
  `);
  const QUOTAS = [
    { label: 'Running', name: 'running', past: 'Episodes wait their turn.' },
    { label: 'Queued', name: 'queued', past: 'A new run is refused.' },
  ] as const;

  let { data }: PageProps = $props();
  const usage = keepFresh(
    () => data.usage,
    () => 2000,
  );
  const save = (name: string, form: Fields) =>
    mutate(Update, { id: data.organization.id, [`${name}Quota`]: form.number('quota') });
</script>

<Panel title="Usage against quotas" hint="Now, over all projects">
  <Table
    label="Usage against quotas"
    columns={['Episodes', '#Now', '#Quota', '_Share', 'Past the quota', '_Actions']}
    minor={['_Share', 'Past the quota']}
  >
    {#each QUOTAS as { label, name, past } (name)}
      {const [now, quota] = $derived([usage.current[name], usage.current[`${name}Quota`]])}
      <tr>
        <th scope="row">{label}</th>
        <td class="num">{count(now)}</td>
        <td class="num">{count(quota)}</td>
        <td><Bar share={quota > 0 ? now / quota : 1} class="bg-accent" /></td>
        <td class="fill text-muted">{past}</td>
        <td class="num">
          {#if data.organization.viewerCanAdminister}
            <FormDialog
              trigger="Change"
              title="Quota of {name} episodes"
              submit="Save"
              action={(form) => save(name, form)}
            >
              <Field
                label="Most episodes"
                name="quota"
                type="number"
                min="0"
                max="2147483647"
                value={quota}
                hint="Leave it empty for the operator's limit, which is also the most that it can be."
              />
            </FormDialog>
          {/if}
        </td>
      </tr>
    {/each}
  </Table>
</Panel>
