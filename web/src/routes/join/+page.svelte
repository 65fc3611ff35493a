<script lang="ts">
  import { goto, invalidateAll } from '$app/navigation';
  import { page } from '$app/state';
  import { mutate, request } from '$lib/api/client';
  import { graphql } from '$lib/api/graphql';
  import AccountForm from '$lib/frame/AccountForm.svelte';
  import Doorway from '$lib/frame/Doorway.svelte';
  import Form from '$lib/ui/Form.svelte';
  import type { PageProps } from './$types';

  const Accept = graphql(`
    mutation Accept($input: InvitationAcceptInput!) {
      result: invitationAccept(input: $input) {
        organization {
          slug
        }
        userErrors {
          message
        }
      }
    }
  `);

  let { data }: PageProps = $props();
  const { token, email } = $derived(Object.fromEntries(new URLSearchParams(page.url.hash.slice(1))));
  let isNew = $state(true);

  async function join(token: string): Promise<void> {
    const { organization } = await mutate(Accept, { token });
    await goto(`/${organization?.slug}`, { invalidateAll: true, replaceState: true });
  }
</script>

<Doorway title="Join an organization">
  {#if !token || !email}
    <p class="text-muted">This link is not complete. Copy all of it, or ask an admin for a new one.</p>
  {:else if !data.person}
    <AccountForm {isNew} invitation={{ token, email }} onSignedIn={() => join(token)} />
    <button class="link text-xs" onclick={() => (isNew = !isNew)}>
      {isNew ? 'I already have an account' : 'I need an account'}
    </button>
  {:else if data.person.email === email}
    <p class="text-muted">You are signed in as {email}.</p>
    <Form submit="Accept the invitation" action={() => join(token)} />
  {:else}
    <p class="text-muted">This invitation is for {email}, but you are signed in as {data.person.email}.</p>
    <Form submit="Sign out" action={() => request('/api/auth/sign-out', {}).then(invalidateAll)} />
  {/if}
</Doorway>
