<script lang="ts">
  import { loadAgents } from '$lib/agents/agents';
  import { messageOf } from '$lib/api/client';
  import { count } from '$lib/format';
  import Callout from '$lib/ui/Callout.svelte';
  import Field from '$lib/ui/Field.svelte';
  import type { Fields } from '$lib/ui/fields';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import { regradeRun, retryRun } from './actions';
  import JudgeFields from './JudgeFields.svelte';
  import type { Run } from './report';
  import { ended, retriable } from './run';
  import VersionFields from './VersionFields.svelte';

  let { run, slugs }: { run: Run; slugs: { organizationSlug: string; projectSlug: string } } = $props();
  const wasRetried = $derived(run.derived.some(({ derivation }) => derivation === 'RETRY'));
  const BUDGET_HINT = 'For what the retry plays. It can be changed, but not removed.';
  /** To ask for a judge is not to ask for a newer version, on which old calls may diverge. */
  let namesJudge = $state(false);
  const headerNames = $derived(run.agentSettings?.headerNames ?? []);

  function retry(fields: Fields): Promise<void> {
    const headers = headerNames.map((name) => ({ name, value: fields.text(`header ${name}`) }));
    return retryRun({
      id: run.id,
      apiKey: fields.optional('apiKey'),
      headers: headers.some(({ value }) => value !== '') ? headers : null,
      tokenBudget: fields.number('tokenBudget'),
      costBudgetUsd: fields.number('costBudgetUsd'),
    });
  }

  function packsFrom(fields: Fields): string[] | null {
    const packs = fields.all('packs');
    const areAsPlayed = packs.every((id, index) => id === run.environmentVersions[index]?.id);
    return run.imported || (namesJudge && areAsPlayed) ? null : packs;
  }

  const regrade = (fields: Fields): Promise<void> =>
    regradeRun({
      id: run.id,
      packs: packsFrom(fields),
      judgeId: fields.optional('judgeId'),
      rubric: fields.optional('rubric'),
      tokenBudget: fields.number('tokenBudget'),
      costBudgetUsd: fields.number('costBudgetUsd'),
    });
</script>

{#if retriable(run) > 0 && !wasRetried && !run.openEnded && !run.imported}
  <FormDialog
    trigger="Retry"
    title="Retry {count(retriable(run))} of {count(run.progress.planned)} episodes?"
    description="A new run keeps every result that stands. It plays only what was cancelled, never started, or unscored through no fault of the agent's."
    action={retry}
  >
    {#if run.agentSettings}
      <Field
        label="Provider's key"
        name="apiKey"
        type="password"
        hint="A run's key is erased when it ends, and an agent kept in Settings uses its own. It is sent to {run
          .agentSettings.baseUrl ?? 'the provider'}."
      />
      {#each headerNames as name (name)}<Field label="Header {name}" name="header {name}" type="password" />{/each}
    {/if}
    {#if run.tokenBudget !== null}
      <Field
        label="Token budget"
        name="tokenBudget"
        type="number"
        min="0"
        value={run.tokenBudget}
        required
        hint={BUDGET_HINT}
      />
    {/if}
    {#if run.costBudgetUsd !== null}
      <Field
        label="Cost budget ($)"
        name="costBudgetUsd"
        type="number"
        min="0"
        step="any"
        value={run.costBudgetUsd}
        required
        hint={BUDGET_HINT}
      />
    {/if}
  </FormDialog>
{/if}
{#if ended(run.progress) > 0}
  <FormDialog
    trigger="Regrade"
    title="Regrade this run?"
    description="A new run judges the stored calls {run.imported
      ? 'by a rubric'
      : 'on the versions that you choose'}. The agent is not called, and this run stays as it is."
    action={regrade}
  >
    {#await loadAgents(slugs) then agents}
      <JudgeFields {agents} withBudget earlier={run.judge?.label} onchoice={(isNamed) => (namesJudge = isNamed)} />
    {:catch failure}
      <Callout tone="error">{messageOf(failure)}</Callout>
    {/await}
    {#if !run.imported}<VersionFields {run} {slugs} keepsVersions={namesJudge} />{/if}
  </FormDialog>
{/if}
