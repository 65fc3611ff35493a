import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// The package finds itself by name, which holds for the sources, the built files and an installed copy alike.
const require = createRequire(import.meta.url);
const root = dirname(require.resolve('gatewright/package.json'));

export const packageVersion = (require('gatewright/package.json') as { version: string }).version;

export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
