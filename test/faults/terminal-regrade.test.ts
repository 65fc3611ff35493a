import { expect, onTestFinished, test } from 'vitest';
import { noSandbox } from '../runtime/terminal-support.ts';
import { shippedPack, upload } from '../support/packs.ts';
import { startEmbedded } from '../support/server.ts';
import { newTenant } from '../support/tenant.ts';

test.skipIf(noSandbox)('a terminal episode whose verifier crashed is scored once that is mended', async () => {
  // A deployment takes no terminal pack from a tenant.
  const server = await startEmbedded();
  onTestFinished(server.stop);
  const tenant = await newTenant(server);
  const { manifest, files } = shippedPack('orders-ops');
  const verifyFile = Object.keys(files).find((path) => /(^|\/)verify\.ts$/.test(path));
  async function draft(version, verify) {
    const source = { manifest: { ...manifest, key: 'own-ops', version }, files: { ...files, [verifyFile]: verify } };
    return (await upload(tenant, source, true)).environmentVersionId;
  }
  const crashing = files[verifyFile].replace(
    'const tampered =',
    'if (truth) throw new Error("Oops."); const tampered =',
  );
  const id = await tenant.play({ packs: [await draft('0.1.0', crashing)] });

  const [episode] = await tenant.episodes(id, 'id unscoredCause');
  expect(episode.unscoredCause).toBe('VERIFIER');
  expect(await (await tenant.http(`/api/v1/episodes/${episode.id}/export`)).json()).toMatchObject({ workspace: null });

  const { run } = await tenant.mutate(
    'runRegrade',
    { id, packs: [await draft('0.2.0', files[verifyFile])] },
    'run { id }',
  );
  await tenant.waitForRun(run.id);
  expect(await tenant.episodes(run.id, 'total')).toEqual([{ total: 1 }]);
});
