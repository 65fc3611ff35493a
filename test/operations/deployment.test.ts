import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { postgresProgram } from '../../scripts/programs.js';
import { callerWithKey } from '../support/caller.ts';
import { sql } from '../support/database.ts';
import { freePort, gatewright, startGatewright } from '../support/processes.ts';
import { startPostgres, startRedis } from '../support/services.ts';

const [postgres, redis, apiPort, gatewayPort] = await Promise.all([
  startPostgres(),
  startRedis(),
  freePort(),
  freePort(),
]);
afterAll(() => Promise.all([postgres.stop(), redis.stop()]));
await sql(postgres.url, 'CREATE DATABASE gatewright');

// The file as Compose would read it, with this test's addresses in place of the containers'.
const DOT_ENV = { POSTGRES_PASSWORD: 'password', GATEWRIGHT_SECRET: 'x'.repeat(64) };
const { services } = parse(
  readFileSync('docker-compose.yml', 'utf8')
    .replace(/\$\{(\w+):[-?](.*?)\}/g, (_all, name, fallback) => DOT_ENV[name] ?? fallback)
    .replace(/:(4000|4001)\b/g, (_all, port) => `:${port === '4000' ? apiPort : gatewayPort}`)
    .replace('postgres:5432', new URL(postgres.url).host)
    .replace('redis:6379', new URL(redis.url).host),
  { merge: true },
);
const settingsOf = (name) => ({
  ...services[name].environment,
  PORT: String(apiPort),
  GATEWRIGHT_GATEWAY_PORT: String(name === 'gateway' ? gatewayPort : 0),
});
const url = `http://127.0.0.1:${apiPort}`;
let credentials;
const cli = (line) =>
  gatewright(line.split(' '), { env: { GATEWRIGHT_URL: url, GATEWRIGHT_API_KEY: credentials.apiKey } });

async function up(name, more = {}) {
  const started = await startGatewright(services[name].command[1], { ...settingsOf(name), ...more });
  onTestFinished(() => started.stop());
  return started;
}

test("docker-compose.yml's commands, settings and health checks do the main job", async () => {
  expect(await gatewright(services.migrate.command.slice(1), { env: settingsOf('migrate') })).toMatchObject({
    code: 0,
  });
  const [api] = await Promise.all([up('api'), up('gateway'), up('worker')]);
  for (const name of ['api', 'gateway']) execFileSync(process.execPath, services[name].healthcheck.test.slice(2));
  credentials = JSON.parse((await gatewright(['init'], { env: settingsOf('api') })).stdout);

  expect(credentials.url).toBe(url);
  expect(await cli('run --pack night-shift-cover --seeds 20 --tag kept --floor total=1')).toMatchObject({ code: 0 });
  const requests = api
    .output()
    .split('\n')
    .filter((line) => line.includes('"request"'))
    .map((line) => JSON.parse(line));
  expect(requests).toContainEqual(expect.objectContaining({ route: '/graphql', status: 200, ms: expect.any(Number) }));
  expect(api.output()).not.toContain(credentials.apiKey);
});

test('a dump restores into a new server, whose deletions leave no row; without its database it is not ready', async () => {
  const other = await startPostgres();
  const dump = execFileSync(postgresProgram('pg_dump'), ['--format=custom', settingsOf('api').DATABASE_URL], {
    maxBuffer: 2 ** 28,
  });
  await sql(other.url, 'CREATE ROLE gatewright_tenant; CREATE ROLE gatewright_system');
  execFileSync(postgresProgram('pg_restore'), ['--exit-on-error', `--dbname=${other.url}`], { input: dump });
  await Promise.all(['api', 'worker'].map((name) => up(name, { DATABASE_URL: other.url })));

  expect(await cli('report tag:kept --floor total=1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('20 scored'),
  });
  expect(await cli('run --pack night-shift-cover --floor total=1')).toMatchObject({ code: 0 });

  const owner = callerWithKey(url, credentials.apiKey);
  const tables = await sql(
    other.url,
    `SELECT table_name FROM information_schema.columns WHERE column_name = 'organizationId'`,
  );
  async function tablesWithRows() {
    const counts = tables.map(
      ({ table_name }) => `SELECT '${table_name}' AS name WHERE EXISTS (SELECT FROM "${table_name}")`,
    );
    return (await sql(other.url, `${counts.join(' UNION ')} ORDER BY name`)).map(({ name }) => name);
  }
  const { organization } = await owner.query(
    '{ organization(slug: "acme") { id projects { nodes { runs { nodes { id } } } } } }',
  );
  expect(await tablesWithRows()).toEqual(expect.arrayContaining(['Episode', 'Turn', 'TaskTally']));
  for (const { id } of organization.projects.nodes[0].runs.nodes) await owner.mutate('runDelete', { id });
  expect(await tablesWithRows()).toEqual(['ApiKey', 'AuditEntry', 'EnvironmentVersion', 'Member', 'Project']);
  await cli('run --pack night-shift-cover');
  await owner.mutate('organizationDelete', { id: organization.id });
  expect(await tablesWithRows()).toEqual([]);

  await other.stop();
  expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/readyz`)).status]).toEqual([200, 503]);
});
