import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// The package finds itself by name, which holds for the sources, the built files and an installed copy alike.
const root = dirname(createRequire(import.meta.url).resolve('gatewright/package.json'));

export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
