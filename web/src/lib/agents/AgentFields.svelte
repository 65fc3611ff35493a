<script lang="ts">
  import Field from '$lib/ui/Field.svelte';
  import type { Agent } from './agents';
  import TeamFields from './TeamFields.svelte';

  let { agent }: { agent?: Agent } = $props();
  const settings = $derived(agent?.settings);
  let kind = $derived(agent?.kind ?? 'AGENT');
</script>

<div class="grid gap-3 sm:grid-cols-2">
  <Field label="Name" name="name" value={agent?.name} required />
  {#if !agent}<Field
      label="Kind"
      name="kind"
      bind:value={kind}
      options={[
        ['AGENT', 'One model'],
        ['MULTI_AGENT', 'A lead with a team'],
      ]}
    />{/if}
  <Field
    label="Provider"
    name="provider"
    value={settings?.provider}
    options={[
      ['OPENAI_COMPATIBLE', 'OpenAI-compatible'],
      ['ANTHROPIC', 'Anthropic'],
    ]}
  />
  <Field label="Model" name="model" value={settings?.model} required />
</div>
<Field
  label="Server address"
  name="baseUrl"
  type="url"
  value={settings?.baseUrl}
  placeholder="http://localhost:11434/v1"
  hint="Leave it empty for OpenAI's or Anthropic's own."
/>
<Field
  label="Provider's key"
  name="apiKey"
  type="password"
  autocomplete="new-password"
  hint={agent?.hasApiKey
    ? 'Leave it empty to keep the stored key. A new address needs it again.'
    : 'It is stored encrypted, and never shown again.'}
/>
{#if agent?.hasApiKey}<label class="flex items-center gap-2">
    <input type="checkbox" name="removeKey" />Remove the stored key
  </label>{/if}
<Field label="System prompt" name="systemPrompt" rows={2} value={settings?.systemPrompt} />
<div class="grid grid-cols-2 gap-3 sm:grid-cols-3">
  <Field label="Temperature" name="temperature" type="number" min="0" step="any" value={settings?.temperature} />
  <Field label="Top p" name="topP" type="number" min="0" max="1" step="any" value={settings?.topP} />
  <Field label="Most output tokens" name="maxOutputTokens" type="number" min="1" value={settings?.maxOutputTokens} />
  <Field label="Episodes at once" name="concurrency" type="number" min="1" value={agent?.concurrency ?? 8} />
  <Field
    label="US$ / 1M tokens in"
    name="inputPricePerMillion"
    type="number"
    min="0"
    step="any"
    value={settings?.inputPricePerMillion}
  />
  <Field
    label="US$ / 1M tokens out"
    name="outputPricePerMillion"
    type="number"
    min="0"
    step="any"
    value={settings?.outputPricePerMillion}
  />
</div>
{#if kind === 'MULTI_AGENT'}<TeamFields members={settings?.members} />{/if}
