<script lang="ts">
  import Field from '$lib/ui/Field.svelte';

  let name = $state('');
  // It follows the name, and can then be typed over.
  let slug = $derived(
    name
      .toLowerCase()
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? '',
  );
</script>

<Field label="Name" name="name" required maxlength={100} bind:value={name} />
<Field
  label="Slug"
  name="slug"
  required
  bind:value={slug}
  hint="Its name in addresses: lower-case words joined by hyphens. It never changes."
/>
