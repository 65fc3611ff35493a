import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import * as z from 'zod';
import { find, PublicationShape, selectionOf, type Publication } from '../client/index.ts';
import type { PackSource } from '../contracts/index.ts';
import { readPack } from '../runtime/index.ts';
import { withServer, type Connection } from './connection.ts';
import { describeCertification } from './pack-check.ts';
import { example, printJson } from './terminal.ts';

const UploadedSchema = z.object({ publicationId: z.string(), status: z.string() });
const ViewerShape = z.object({ organizations: z.tuple([z.object({ slug: z.string() })]) });

/** Uploads a pack to the key's organization, and waits for a worker's decision. A draft is built but not certified. */
export async function uploadPack(
  { transport }: Connection,
  source: PackSource,
  draft: boolean,
): Promise<Publication & { unchanged: boolean }> {
  const viewer = await find(transport, 'viewer', ['{ viewer { organizations { slug } } }'], ViewerShape);
  const path = `/api/v1/organizations/${viewer.organizations[0].slug}/packs`;
  const uploaded = UploadedSchema.parse(await (await transport.request(path, { ...source, draft })).json());
  const document = `query ($id: ID!) { publication(id: $id) ${selectionOf(PublicationShape)} }`;
  for (;;) {
    const publication = await find(
      transport,
      'publication',
      [document, { id: uploaded.publicationId }],
      PublicationShape,
    );
    if (publication.status !== 'PENDING') return { ...publication, unchanged: uploaded.status === 'ACCEPTED' };
    await sleep(200);
  }
}

function describe({ key, version }: PackSource['manifest'], result: Awaited<ReturnType<typeof uploadPack>>): string {
  const name = `${key}@${version}`;
  if (result.unchanged) return `${name} is already published with this content. Nothing changed.`;
  const outcome =
    result.status === 'ACCEPTED'
      ? `Published ${name}. Play it with: gatewright run --pack ${key}`
      : `Not published. ${result.problem}`;
  return result.certification ? `${describeCertification(name, result.certification)}\n${outcome}` : outcome;
}

export const publishCommand = new Command('publish')
  .description("Upload a pack. A worker certifies it, and only then is it in your organization's catalog.")
  .argument('[pack]', 'a manifest, or a folder with a pack.json', '.')
  .option('--json', 'print the result as JSON')
  .addHelpText(
    'after',
    `\nExits with 1 when the pack fails certification.\n${example('gatewright pack publish ./my-pack')}`,
  )
  .action(async (path: string, { json }: { json?: boolean }) => {
    const source = await readPack(path);
    await withServer(async (connection) => {
      if (process.stderr.isTTY) console.error(`Waiting for a worker to certify ${source.manifest.key}…`);
      const result = await uploadPack(connection, source, false);
      if (json) printJson(result);
      else console.log(describe(source.manifest, result));
      if (result.status === 'REJECTED') process.exitCode = 1;
    });
  });
