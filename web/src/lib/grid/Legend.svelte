<script lang="ts">
  import { words } from '$lib/format';
  import { MARKS } from './layout';
</script>

<ul class="flex flex-wrap gap-x-3 text-xs text-muted">
  {#each ['PASSED', 'PARTIAL', 'FAILED', 'UNSCORED', 'RUNNING'] as const as result (result)}
    <li class="flex items-center gap-1">
      <svg viewBox="0 0 1 1" class="size-3" aria-hidden="true">
        <path d="M0 0{MARKS[result].shape}" class={MARKS[result].fill} />
      </svg>
      {words(result)}
    </li>
  {/each}
</ul>
