import { createHash } from 'node:crypto';
import canonicalizeModule from 'canonicalize';
import type { PackSource } from '../contracts/index.ts';

// The package's types describe a default export, but it is a CommonJS function.
const canonicalize = canonicalizeModule as unknown as (value: unknown) => string;

/** The RFC 8785 form: the same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value);
}

export function digestOfText(text: string): string {
  return `sha256:${createHash('sha256').update(text).digest('hex')}`;
}

export function digestOf(value: unknown): string {
  return digestOfText(canonicalJson(value));
}

/** Leaves out `$schema`, which is for editors and differs from one checkout to the next. */
export function packDigest({ manifest: { $schema, ...manifest }, files }: PackSource): string {
  return digestOf({ manifest, files });
}
