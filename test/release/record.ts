// Writes a release's fixtures: `npm run record-release -- release-2`. See test/fixtures/README.md.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { postgresProgram } from '../../scripts/programs.js';
import { packageVersion } from '../../server/platform/paths.ts';
import { shippedVersions } from '../../server/platform/shipped-packs.ts';
import keepOnLoopback from '../support/no-way-out.ts';
import { gatewright, tempFolder } from '../support/processes.ts';
import { startDeployed } from '../support/server.ts';
import gatherTempFiles from '../support/temp-folder.ts';
import { newTenant } from '../support/tenant.ts';
import { answersTo, questionsFor } from './questions.ts';
import { leaveRunsUnderWay, storeEachKind } from './stories.ts';
import { surfaceOfToday } from './surface.ts';

const [release] = process.argv.slice(2);
if (!/^release-([2-9]|\d\d+)$/.test(release)) throw new Error('Name the folder to write, such as release-2.');

await keepOnLoopback();
process.on('exit', gatherTempFiles());
const gathered = tempFolder('release');

function save(file, content) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(gathered, file), file.endsWith('.br') ? brotliCompressSync(content, { params }) : content);
}

async function recordDeployment(server, packFolder) {
  const tenant = await newTenant(server);
  const calls = await storeEachKind(tenant, packFolder);
  const ask = async (needsWorker) =>
    answersTo(
      tenant,
      (await questionsFor(tenant)).filter(({ replay = false }) => replay === needsWorker),
    );
  const replays = await ask(true);
  const underWay = await leaveRunsUnderWay(tenant, calls);
  await server.workers[0].stop('SIGKILL');
  const answers = [...(await ask(false)), ...replays];

  const { GATEWRIGHT_SECRET: secret } = server.env;
  save('postgres.json.br', JSON.stringify({ secret, apiKey: tenant.apiKey, underWay, answers }));
  const dump = ['--no-owner', server.postgres.url];
  save('postgres.sql.br', execFileSync(postgresProgram('pg_dump'), dump, { maxBuffer: 2 ** 28 }));
  const answerTo = (name) => answers.find((question) => question.name === name).answer;
  save('episode.json', answerTo('published: export 0'));
  save('jwks.json', answerTo('keys'));
}

const packFolder = join(tempFolder(), 'refunds');
await gatewright(['pack', 'new', packFolder]);
// tsconfig.json is only for editors, and names the folder of this checkout.
cpSync(packFolder, join(gathered, 'pack'), { recursive: true, filter: (path) => !path.endsWith('tsconfig.json') });

const server = await startDeployed();
await recordDeployment(server, packFolder).finally(server.stop);

const digests = shippedVersions().map(({ key, version, digest }) => [`${key}@${version}`, digest]);
save('shipped.json', `${JSON.stringify(Object.fromEntries(digests.sort()), null, 2)}\n`);
save('schema.graphql', readFileSync('schema.graphql'));
save('surface.txt.br', (await surfaceOfToday()).join('\n'));

const folder = `test/fixtures/${release}`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
cpSync(gathered, folder, { recursive: true });
console.log(`Wrote ${folder}, from version ${packageVersion}.`);
// The stand-in models are still listening.
process.exit(0);
