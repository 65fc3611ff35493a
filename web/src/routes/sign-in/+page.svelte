<script lang="ts">
  import { goto } from '$app/navigation';
  import AccountForm from '$lib/frame/AccountForm.svelte';
  import Doorway from '$lib/frame/Doorway.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { here, param } from '$lib/url';
  import type { PageProps } from './$types';

  let { data }: PageProps = $props();
  const isNew = $derived(data.signup === 'open' && param('new') === 'true');
</script>

<Doorway title={isNew ? 'Create an account' : 'Sign in'}>
  {#if param('next').includes('error=')}
    <Callout tone="warning">That sign-in link has been used or has expired. Sign in with your password.</Callout>
  {/if}
  <AccountForm {isNew} onSignedIn={() => goto(data.next, { invalidateAll: true })} />
  <p class="border-t pt-4 text-xs text-muted">
    {#if isNew}
      <a href={here({ new: null })}>Sign in to an account that you have</a>
    {:else if data.signup === 'open'}
      <a href={here({ new: true })}>Create an account</a>
    {:else}
      New here? Ask an admin for an invitation. If you started this server, your password is in
      <code>credentials.json</code> in its data folder.
    {/if}
  </p>
</Doorway>
