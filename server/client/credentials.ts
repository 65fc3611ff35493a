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
