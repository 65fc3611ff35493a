<script lang="ts">
  import Icon from './Icon.svelte';

  let { label, text }: { label: string; text: string } = $props();
  let code: HTMLElement;
  let copied = $state(false);

  async function copy(): Promise<void> {
    // Over plain HTTP a page has no clipboard, and the selection leaves one keystroke to do.
    getSelection()?.selectAllChildren(code);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(text);
    copied = true;
    setTimeout(() => (copied = false), 2000);
  }
</script>

<div class="flex w-fit max-w-full items-center gap-2 rounded-md border bg-wash py-1 pr-1 pl-2.5 text-left text-ink">
  <code bind:this={code} class="wrap-anywhere">{text}</code>
  <button type="button" class="btn h-6 px-1.5" aria-label={copied ? 'Copied' : `Copy the ${label}`} onclick={copy}>
    <Icon name={copied ? 'check' : 'copy'} />
  </button>
</div>
