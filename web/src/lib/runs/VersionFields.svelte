<script lang="ts">
  import { messageOf, query } from '$lib/api/client';
  import { graphql } from '$lib/api/graphql';
  import Callout from '$lib/ui/Callout.svelte';
  import Field from '$lib/ui/Field.svelte';
  import type { Run } from './report';

  interface Props {
    run: Run;
    slugs: { organizationSlug: string; projectSlug: string };
    /** Begins with the versions that were played, and not with the newest. */
    keepsVersions: boolean;
  }
  let { run, slugs, keepsVersions }: Props = $props();

  const VersionsQuery = graphql(`
    query RegradeVersions($organizationSlug: String!, $projectSlug: String!) {
      project(organizationSlug: $organizationSlug, projectSlug: $projectSlug) {
        catalog(first: 200) {
          nodes {
            key
            versions(first: 50) {
              nodes {
                id
                version
                retiredAt
              }
            }
          }
        }
      }
    }
  `);

  /** For each of the run's packs, the catalog's versions from the newest down. A draft is in no catalog, so it is last. */
  async function loadChoices(): Promise<{ key: string; playedId: string; options: [string, string][] }[]> {
    const catalog = (await query(VersionsQuery, slugs)).project?.catalog.nodes ?? [];
    return run.environmentVersions.map((played) => {
      const listed =
        catalog.find(({ key }) => key === played.key)?.versions.nodes.filter(({ retiredAt }) => !retiredAt) ?? [];
      const versions = listed.some(({ id }) => id === played.id) ? listed : [...listed, played];
      const labelOf = ({ id, version }: { id: string; version: string }): string =>
        id === played.id ? `${version} (as in this run)` : version;
      return { key: played.key, playedId: played.id, options: versions.map((each) => [each.id, labelOf(each)]) };
    });
  }
</script>

{#await loadChoices()}
  <p class="text-muted">Loading the versions…</p>
{:then choices}
  {#each choices as { key, playedId, options }, index (index)}
    <Field label={key} name="packs" {options} value={keepsVersions ? playedId : options[0]?.[0]} />
  {/each}
{:catch failure}
  <Callout tone="error">{messageOf(failure)}</Callout>
{/await}
