import { writeFile } from 'node:fs/promises';
import { jsonSchemas } from '../server/contracts/index.ts';

for (const [name, schema] of Object.entries(jsonSchemas())) {
  await writeFile(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}
