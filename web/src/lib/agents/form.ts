import type { Schema } from '$lib/api/graphql';
import { commaSeparated, type Fields } from '$lib/ui/fields';

/** Reads what AgentFields put in a form. */
export function agentFrom(form: Fields): Omit<Schema<'AgentCreateInput'>, 'projectId' | 'kind'> {
  const [prompts, tools] = [form.all('memberPrompt'), form.all('memberTools')];
  return {
    name: form.text('name'),
    provider: form.text('provider') as Schema<'ModelProvider'>,
    model: form.text('model'),
    baseUrl: form.optional('baseUrl'),
    // Left out, a stored key stays. Null removes it.
    apiKey: form.optional('apiKey') ?? (form.optional('removeKey') ? null : undefined),
    systemPrompt: form.optional('systemPrompt'),
    concurrency: form.number('concurrency'),
    temperature: form.number('temperature'),
    topP: form.number('topP'),
    maxOutputTokens: form.number('maxOutputTokens'),
    inputPricePerMillion: form.number('inputPricePerMillion'),
    outputPricePerMillion: form.number('outputPricePerMillion'),
    members: form
      .all('memberName')
      .map((name, index) => ({ name, prompt: prompts[index] ?? '', tools: commaSeparated(tools[index] ?? '') })),
  };
}
