<script lang="ts">
  import { getNamedType, isInterfaceType, type GraphQLSchema, type GraphQLType } from 'graphql';
  import Empty from '$lib/ui/Empty.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import { here, param } from '$lib/url';
  import { membersOf, search, type Member } from './docs';

  let { schema }: { schema: GraphQLSchema } = $props();
  let text = $state('');
  const type = $derived(schema.getType(param('type') || 'Query'));
</script>

{#snippet link(name: string, shown = name)}<a
    class="text-accent underline decoration-accent/40 underline-offset-2"
    href={here({ type: name })}
    onclick={() => (text = '')}
  >
    {shown}
  </a>{/snippet}
{#snippet typeLink(of: GraphQLType)}{@render link(getNamedType(of).name, String(of))}{/snippet}

{#snippet entry({ name, description, type, args = [] }: Member, owner?: string)}
  <li class="px-3.5 py-2 wrap-anywhere">
    <code>
      {#if owner}{@render link(owner)}.{/if}<strong>{name}</strong>{name && type
        ? ': '
        : ''}{#if type}{@render typeLink(type)}{/if}
    </code>
    {#each args as argument (argument.name)}
      <code class="block pl-3 leading-5 text-muted" title={argument.description}>
        {argument.name}: {#if argument.type}{@render typeLink(argument.type)}{/if}
      </code>
    {/each}
    <p class="text-xs text-muted">{description}</p>
  </li>
{/snippet}

<div class="min-w-0" data-sveltekit-noscroll>
  <Panel title="Schema">
    {#snippet actions()}
      {#each ['Query', 'Mutation', 'Subscription'] as root (root)}<span class="text-xs">
          {@render link(root)}
        </span>{/each}
    {/snippet}
    <div class="border-b p-2">
      <input
        type="search"
        class="input"
        aria-label="Search the schema"
        placeholder="Search types and fields"
        bind:value={text}
      />
    </div>
    {#key text || type}
      <ul class="h-147.5 divide-y overflow-y-auto">
        {#if text.trim()}
          {#each search(schema, text) as { owner, member }, index (index)}
            {@render entry(member, owner)}
          {:else}
            <li><Empty message="Nothing in the schema matches." /></li>
          {/each}
        {:else if type}
          <li class="bg-wash px-3.5 py-2">
            <h3 class="font-semibold">{type.name}</h3>
            <p class="text-xs text-muted">{type.description}</p>
            {#if isInterfaceType(type)}
              {#each schema.getPossibleTypes(type) as { name } (name)}<code class="block">
                  … on {@render link(name)}
                </code>{/each}
            {/if}
          </li>
          {#each membersOf(type) as member (member.name)}{@render entry(member)}{/each}
        {:else}
          <li><Empty message="The schema has no such type." /></li>
        {/if}
      </ul>
    {/key}
  </Panel>
</div>
