<script lang="ts">
  interface Props {
    label: string;
    value: string;
    problems: string[];
    class: string;
  }
  let { label, value = $bindable(), problems, class: size }: Props = $props();
  const id = $props.id();
  let scrollTop = $state(0);
  const numbers = $derived(
    value
      .split('\n')
      .map((_, index) => index + 1)
      .join('\n'),
  );
</script>

<div class="flex font-mono text-xs leading-5 {size}">
  <div class="w-9 shrink-0 overflow-hidden border-r bg-wash" aria-hidden="true">
    <div class="py-2 pr-2 text-right whitespace-pre text-muted" style:translate="0 {-scrollTop}px">{numbers}</div>
  </div>
  <textarea
    bind:value
    aria-label={label}
    aria-invalid={problems.length > 0}
    aria-describedby={id}
    spellcheck="false"
    autocapitalize="off"
    class="min-w-0 grow resize-none overflow-auto px-2.5 py-2 whitespace-pre -outline-offset-2"
    onscroll={({ currentTarget }) => (scrollTop = currentTarget.scrollTop)}></textarea>
</div>
<div {id} role="status">
  {#each problems as problem, index (index)}<p class="border-t bg-bad-wash px-3.5 py-1.5 text-xs text-bad">
      {problem}
    </p>{/each}
</div>
