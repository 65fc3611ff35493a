import pg from 'pg';

/** One statement, on a connection of its own. */
export async function sql(connectionString, text) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}
