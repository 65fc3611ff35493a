import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError, parseInput } from '../contracts/index.ts';

const CredentialsSchema = z.object({ url: z.url(), email: z.string(), password: z.string(), apiKey: z.string() });
export type Credentials = z.infer<typeof CredentialsSchema>;

export const credentialsFile = (dataDir: string): string => join(dataDir, 'credentials.json');

/** What an embedded server wrote to its data folder. */
export function readCredentials(dataDir: string): Credentials | null {
  const file = credentialsFile(dataDir);
  if (!existsSync(file)) return null;
  try {
    return parseInput(CredentialsSchema, JSON.parse(readFileSync(file, 'utf8')), file);
  } catch (error) {
    throw error instanceof SyntaxError
      ? new InputError(`${file} is not JSON. Delete it, and \`gatewright serve\` writes a new one.`)
      : error;
  }
}

export function writeCredentials(dataDir: string, credentials: Credentials): void {
  writeFileSync(credentialsFile(dataDir), `${JSON.stringify(credentials, null, 2)}\n`, { mode: 0o600 });
}

export interface ServerAddress {
  url: string;
  apiKey: string;
}

const UrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http or https address, such as "http://127.0.0.1:4000"' })
  .transform((url) => url.replace(/\/+$/, ''));

const originOf = (url: string): string => new URL(url).origin.replace('//localhost', '//127.0.0.1');

export function findServer({
  url = process.env['GATEWRIGHT_URL'],
  apiKey = process.env['GATEWRIGHT_API_KEY'],
}: Partial<ServerAddress>): ServerAddress {
  const stored = url && apiKey ? null : readCredentials(process.env['GATEWRIGHT_DATA_DIR'] || '.gatewright');
  if (!url && !stored)
    throw new InputError('Set GATEWRIGHT_URL and GATEWRIGHT_API_KEY, or start `gatewright serve` here.');
  const address = parseInput(UrlSchema, url || stored?.url, 'GATEWRIGHT_URL');
  // The owner's key goes only to the server that made it.
  const key = apiKey || (stored && originOf(stored.url) === originOf(address) && stored.apiKey);
  if (!key) throw new InputError(`Set GATEWRIGHT_API_KEY to a key of the server at ${address}.`);
  return { url: address, apiKey: key.trim() };
}
