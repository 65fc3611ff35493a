import { writeFile } from 'node:fs/promises';
import { printSchema } from 'graphql';
import { schema as graphqlSchema } from '../server/api/schema.ts';
import { jsonSchemas } from '../server/contracts/index.ts';

await writeFile('schema.graphql', `${printSchema(graphqlSchema)}\n`);
for (const [name, schema] of Object.entries(jsonSchemas())) {
  await writeFile(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}
