import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { getOrganization, getProjectBySlug, NameSchema, scope } from '../accounts/index.ts';
import { getVersion, submitPack } from '../catalog/index.ts';
import { NOT_STARTED_HEADER, ResetEnvironmentInputSchema, StartEnvironmentInputSchema } from '../contracts/index.ts';
import { importRun } from '../curation/index.ts';
import type { RequestContext } from '../platform/caller.ts';
import { InstantSchema } from '../platform/graphql.ts';
import { organizationOf } from '../platform/ids.ts';
import { notFound, parseFields } from '../platform/refusal.ts';
import { exportEpisode, exportResults, exportRun, RUN_FORMATS } from '../reports/index.ts';
import { getEpisode, getRun, runThatPlayed, publicKeys, startRun } from '../runs/index.ts';
import { sumOf } from '../scoring/index.ts';
import { download } from './downloads.ts';
import type { Gatekeeper } from './gatekeeper.ts';

const KINDS = { oracle: 'ORACLE', nop: 'NOP', agent: 'AGENT', multi_agent: 'MULTI_AGENT' } as const;
const CSV = 'text/csv; charset=utf-8';

// A form leaves an empty field in the address.
const unlessEmpty = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  z.preprocess((text) => text || undefined, schema.optional());
const ResultsQuerySchema = z.object({
  since: unlessEmpty(InstantSchema),
  agent: unlessEmpty(NameSchema),
  tag: unlessEmpty(z.preprocess((given) => [given].flat(), z.array(NameSchema))),
});

type ById = { Params: { id: string } };

async function startPinnedTask(
  request: RequestContext,
  input: z.output<typeof ResetEnvironmentInputSchema>,
  pack: { name: string } | { versionId: string },
): Promise<{ evaluationRunId: string; environmentVersionId: string | undefined }> {
  const project = await getProjectBySlug(request, input);
  const ctx = scope(request, project.id);
  if ('versionId' in pack) {
    if (organizationOf(pack.versionId) !== ctx.organizationId)
      throw notFound('environment version', 'environmentVersionId');
    await ctx.db((tx) => getVersion(tx, pack.versionId, 'environmentVersionId'));
  }
  const packs = ['name' in pack ? pack.name : pack.versionId];
  const run = await startRun(ctx, { projectId: project.id, packs, agentKind: KINDS[input.agentKind], pinned: true });
  return { evaluationRunId: run.id, environmentVersionId: run.parts[0]?.versionId };
}

export async function addRestRoutes(app: FastifyInstance, { platform, admit }: Gatekeeper): Promise<void> {
  app.get('/.well-known/jwks.json', async () => ({ keys: await publicKeys(platform) }));

  await app.register(
    async (api) => {
      // Before the body is read, so that a stranger cannot make the server hold an upload.
      api.decorateRequest('admitted');
      api.addHook('onRequest', async (request) => request.setDecorator('admitted', await admit(request.headers)));
      const contextOf = (request: FastifyRequest): RequestContext => request.getDecorator('admitted');

      api.post('/environments/start', async (request, reply) => {
        const input = parseFields(StartEnvironmentInputSchema, request.body);
        const name = input.packVersion ? `${input.packKey}@${input.packVersion}` : input.packKey;
        return reply.code(201).send(await startPinnedTask(contextOf(request), input, { name }));
      });

      api.post<ById>('/environments/:id/reset', async (request, reply) => {
        const input = parseFields(ResetEnvironmentInputSchema, request.body);
        return reply.code(201).send(await startPinnedTask(contextOf(request), input, { versionId: request.params.id }));
      });

      api.post<{ Params: { slug: string } }>(
        '/organizations/:slug/packs',
        { bodyLimit: platform.config.limits.packBytes },
        async (request, reply) => {
          const context = contextOf(request);
          const { id } = await getOrganization(context, request.params.slug);
          const publication = await submitPack(scope(context, id), request.body);
          return reply
            .code(publication.status === 'PENDING' ? 202 : 200)
            .send({ publicationId: publication.id, status: publication.status });
        },
      );

      api.post<ById>(
        '/projects/:id/imports',
        { bodyLimit: platform.config.limits.importBytes },
        async (request, reply) => {
          const { id } = request.params;
          const imported = await importRun(scope(contextOf(request), id, 'project'), id, request.body);
          return reply.code(imported.isNew ? 201 : 200).send(imported);
        },
      );

      api.get<ById>('/projects/:id/results.csv', async (request, reply) => {
        const { id } = request.params;
        const { since, agent, tag } = parseFields(ResultsQuerySchema, request.query);
        const ctx = scope(contextOf(request), id, 'project');
        await download(reply, ctx, {
          name: 'results.csv',
          type: CSV,
          open: () => exportResults(ctx, id, { since, tags: tag, agentLabel: agent }),
        });
      });

      api.get<ById>('/runs/:id/export', async (request, reply) => {
        const ctx = scope(contextOf(request), request.params.id, 'run');
        const run = await getRun(ctx, request.params.id);
        const { format } = parseFields(z.object({ format: z.enum(RUN_FORMATS).default('jsonl') }), request.query);
        const name = `${run.id}.${format === 'atif' || format === 'chat' ? `${format}.jsonl` : format}`;
        const type = format === 'csv' ? CSV : 'application/x-ndjson';
        const { parts } = await runThatPlayed(ctx, run);
        const notStarted = sumOf(parts, ({ planned, started }) => planned - started);
        reply.header(NOT_STARTED_HEADER, notStarted);
        await download(reply, ctx, { name, type, open: () => exportRun(ctx, run, format) });
      });

      api.get<ById>('/episodes/:id/export', async (request, reply) => {
        const episode = await getEpisode(contextOf(request), request.params.id);
        const ctx = scope(contextOf(request), episode.id);
        const type = 'application/json; charset=utf-8';
        await download(reply, ctx, { name: `${episode.id}.json`, type, open: () => exportEpisode(ctx, episode) });
      });
    },
    { prefix: '/api/v1' },
  );
}
