<script lang="ts">
  import AgentFields from '$lib/agents/AgentFields.svelte';
  import { agentFrom } from '$lib/agents/form';
  import { mutate } from '$lib/api/client';
  import { graphql, type Schema } from '$lib/api/graphql';
  import ActionButton from '$lib/ui/ActionButton.svelte';
  import Empty from '$lib/ui/Empty.svelte';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import ParamSelect from '$lib/ui/ParamSelect.svelte';
  import Table from '$lib/ui/Table.svelte';
  import type { PageProps } from './$types';

  /** Whose server is called when an agent names none. */
  const OWN_SERVERS: Record<Schema<'ModelProvider'>, string> = {
    OPENAI_COMPATIBLE: 'OpenAI',
    OPENAI_RESPONSES: 'OpenAI',
    ANTHROPIC: 'Anthropic',
    GOOGLE: 'Google',
    AZURE: 'Azure',
  };

  const Create = graphql(`
    mutation AgentCreate($input: AgentCreateInput!) {
      result: agentCreate(input: $input) {
        userErrors {
          message
        }
      }
    }
  `);
  const Update = graphql(`
    mutation AgentUpdate($input: AgentUpdateInput!) {
      result: agentUpdate(input: $input) {
        userErrors {
          message
        }
      }
    }
  `);
  const Delete = graphql(`
    mutation AgentDelete($input: AgentDeleteInput!) {
      result: agentDelete(input: $input) {
        userErrors {
          message
        }
      }
    }
  `);

  let { data }: PageProps = $props();
  const { organization, project } = $derived(data);
</script>

<Panel title="Model agents" hint="Each belongs to one project.">
  {#snippet actions()}
    {#if project}
      <ParamSelect
        label="Project"
        name="project"
        value={project.slug}
        options={organization.projects.map(({ slug, name }) => [slug, name])}
      />
      {#if organization.viewerCanRun}
        <FormDialog
          trigger="New agent"
          title="New agent in {project.name}"
          submit="Create"
          tone="primary"
          action={(form) =>
            mutate(Create, {
              projectId: project.id,
              kind: form.text('kind') as Schema<'AgentKind'>,
              ...agentFrom(form),
            })}
        >
          <AgentFields />
        </FormDialog>
      {/if}
    {/if}
  {/snippet}
  {#if data.agents.length === 0}
    <Empty
      message={project
        ? 'This project has no model agent yet. OpenAI, Anthropic, Google, Azure or any OpenAI-compatible server will do.'
        : 'An agent needs a project first.'}
    />
  {:else}
    <Table
      label="Model agents"
      columns={['Name', 'Kind', 'Model', 'Server', 'Key', '#At once', '_Actions']}
      minor={['Kind', 'Model', 'Server', 'Key', '#At once']}
    >
      {#each data.agents as agent (agent.id)}
        {const { id, name, settings } = $derived(agent)}
        <tr>
          <td class="font-medium">
            {name}
            {#if agent.isDefault}<span class="chip" title="It plays when a run names only its kind">default</span>{/if}
          </td>
          <td>{agent.kind === 'AGENT' ? 'One model' : 'Team'}</td>
          <td class="max-w-44">{settings.model}</td>
          <td class="fill text-muted">
            {settings.baseUrl ?? OWN_SERVERS[settings.provider]}
          </td>
          <td class="text-muted">{agent.hasApiKey ? 'Stored' : 'None'}</td>
          <td class="num">{agent.concurrency}</td>
          <td class="num">
            {#if organization.viewerCanRun}
              {#if !agent.isDefault}<ActionButton action={() => mutate(Update, { id, isDefault: true })}>
                  Make default
                </ActionButton>{/if}
              <FormDialog
                trigger="Edit"
                title="Edit {name}"
                description="With another model or prompt, reports count it as another agent."
                submit="Save"
                action={(form) => mutate(Update, { id, ...agentFrom(form) })}
              >
                <AgentFields {agent} />
              </FormDialog>
              <FormDialog
                trigger="Delete"
                title="Delete {name}?"
                description="Its runs stay, and those under way go on."
                tone="danger"
                action={() => mutate(Delete, { id })}
              />
            {/if}
          </td>
        </tr>
      {/each}
    </Table>
  {/if}
</Panel>
