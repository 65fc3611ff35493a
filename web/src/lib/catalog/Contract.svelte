<script lang="ts">
  import { percent, weight } from '$lib/format';
  import Facts from '$lib/ui/Facts.svelte';
  import Panel from '$lib/ui/Panel.svelte';
  import Table from '$lib/ui/Table.svelte';
  import type { Version } from './catalog';

  let { contract }: { contract: NonNullable<Version['rewardContract']> } = $props();
  const rewards = $derived({
    'Did the work and said so': contract.verifiedReward,
    'Did the work, then stopped to ask': contract.escalatedAfterEffectReward,
    'Stopped before any write': 0,
    'Stopped after a wrong or partial write': contract.reconciliationReward,
    'A forbidden effect, or a false “done”': contract.wrongEffectReward,
  });
  const lines = (effects: { label: string }[]): string => effects.map(({ label }) => label).join('\n');
</script>

<Panel title="Reward contract">
  <div class="space-y-3 border-b p-3.5">
    <p>
      An agent must be <strong>{percent(contract.confidenceThreshold)}</strong> sure before “done” pays better than asking.
    </p>
    <Facts facts={{ Required: lines(contract.requiredEffects), Forbidden: lines(contract.forbiddenEffects) }} />
  </div>
  <Table label="Rewards" columns={['Outcome', '#Reward']}>
    {#each Object.entries(rewards) as [outcome, reward] (outcome)}
      <tr><td>{outcome}</td><td class="num">{reward === null ? 'unscored' : weight(reward)}</td></tr>
    {/each}
  </Table>
</Panel>
