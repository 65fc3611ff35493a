import { readdir, readFile } from 'node:fs/promises';
import { InputError } from '../contracts/index.ts';
import { packagePath } from './paths.ts';

interface Connection {
  query(sql: string, values?: string[]): Promise<{ rows: unknown[] }>;
}

/** Applies prisma/migrations without Prisma's schema engine, which is a download that an installation may not have. */
export async function migrate(connection: Connection): Promise<void> {
  const folder = packagePath('prisma', 'migrations');
  const known = (await readdir(folder)).sort();

  await connection.query('BEGIN');
  await connection.query(`SELECT pg_advisory_xact_lock(hashtext('gatewright migrations'))`);
  await connection.query('CREATE TABLE IF NOT EXISTS "Migration" (name text PRIMARY KEY)');
  const { rows } = await connection.query('SELECT name FROM "Migration"');
  const applied = (rows as { name: string }[]).map(({ name }) => name);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) throw new InputError(`The database is from a newer Gatewright (it has the migration ${unknown}).`);

  for (const name of known.filter((each) => !applied.includes(each))) {
    await connection.query(await readFile(`${folder}/${name}/migration.sql`, 'utf8'));
    await connection.query('INSERT INTO "Migration" VALUES ($1)', [name]);
  }
  await connection.query('COMMIT');
}
