<script lang="ts">
  import { moment } from '$lib/format';
  import Pager from '$lib/ui/Pager.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import Table from '$lib/ui/Table.svelte';
  import { inline } from '$lib/values';
  import type { PageProps } from './$types';

  let { data }: PageProps = $props();
</script>

<Panel title="Audit log" hint="Every administrative change, the newest first">
  <Table label="Audit log" columns={['When', 'Who', 'Action', 'Subject', 'Details']}>
    {#each data.log.nodes as { id, createdAt, actor, action, subject, details } (id)}
      <tr class="*:py-1.25 *:align-top">
        <td class="text-muted" title={createdAt}>{moment(createdAt)}</td>
        <td>{actor}</td>
        <td><code class="font-semibold">{action}</code></td>
        <td>{subject}</td>
        <td class="w-full min-w-56 text-muted md:whitespace-normal wrap-anywhere"><code>{inline(details)}</code></td>
      </tr>
    {/each}
  </Table>
  <Pager pageInfo={data.log.pageInfo} />
</Panel>
