<script lang="ts">
  import { resetVersion, startPack } from '$lib/runs/actions';
  import ActionButton from '$lib/ui/ActionButton.svelte';
  import Icon from '$lib/ui/Icon.svelte';
  import { param } from '$lib/url';

  interface Props {
    pack: string;
    versionId: string;
    slugs: { organizationSlug: string; projectSlug: string };
  }
  let { pack, versionId, slugs }: Props = $props();
  const player = $derived({ ...slugs, agentKind: param('agent') || undefined });
</script>

<ActionButton
  action={() => startPack(pack, player)}
  aria-label="Start {pack}"
  title="One episode of the pinned task, on the current version"
>
  <Icon name="play" />Start
</ActionButton>
<ActionButton
  action={() => resetVersion(versionId, player)}
  aria-label="Reset {pack}"
  title="The same task again, in a new world, on this very version"
>
  <Icon name="reset" />Reset
</ActionButton>
