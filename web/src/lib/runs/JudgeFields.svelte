<script lang="ts">
  import type { Agent } from '$lib/agents/agents';
  import Field from '$lib/ui/Field.svelte';
  import BudgetFields from './BudgetFields.svelte';

  interface Props {
    agents: Agent[];
    /** The run has no other model, so its budget is asked for here. */
    withBudget: boolean;
    /** In a regrade: the judge of the earlier run. */
    earlier?: string;
    /** Says whether a judge or a rubric has been named. */
    onchoice?: (isNamed: boolean) => void;
  }
  let { agents, withBudget, earlier, onchoice }: Props = $props();

  const EXAMPLE = 'weight: 0.2\ncriteria:\n  - { id: polite, question: Is every message polite? }\n';
  const models = $derived(agents.filter(({ kind }) => kind === 'AGENT'));
  let judgeId = $state('');
  let source = $derived(earlier ? '' : 'conduct');
  let text = $state(EXAMPLE);
  $effect(() => onchoice?.(judgeId !== '' || (earlier !== undefined && source !== '')));

  async function readFile({ currentTarget: { files } }: { currentTarget: HTMLInputElement }): Promise<void> {
    if (files?.[0]) text = await files[0].text();
  }
</script>

<Field
  label="Who judges"
  name="judgeId"
  options={[
    ['', earlier ? `${earlier}, as in this run` : 'Nobody'],
    ...models.map(({ id, name, settings }): [string, string] => [id, `${name} (${settings.model})`]),
  ]}
  hint={models.length > 0
    ? "A model answers a rubric's questions about each episode. Its cost is shown apart."
    : "A judge is one of the project's model agents. Add one in Settings."}
  bind:value={judgeId}
/>
{#if judgeId || earlier}
  <Field
    label="Rubric"
    name="rubricSource"
    options={[
      ['', earlier ? 'As in this run' : "The packs' own"],
      ['conduct', 'conduct: courtesy, promises and leaks'],
      ['text', 'A rubric of yours'],
    ]}
    bind:value={source}
  />
  {#if source === 'text'}
    <Field label="Criteria" name="rubric" rows={7} required hint="YAML or JSON." bind:value={text} />
    <label class="btn has-focus-visible:outline-2">
      Read a file<input type="file" class="sr-only" accept=".yaml,.yml,.json" onchange={readFile} />
    </label>
  {:else}
    <input type="hidden" name="rubric" value={source} />
  {/if}
  {#if withBudget}<BudgetFields />{/if}
{/if}
