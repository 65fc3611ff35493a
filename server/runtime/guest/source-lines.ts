import { SourceMap, type SourceMapPayload } from 'node:module';

export const BUNDLE_FILE = 'bundle.js';
const MAP_PREFIX = '//# sourceMappingURL=data:application/json;base64,';
const FRAME = /bundle\.js:(\d+):(\d+)/g;

/** The innermost line of the pack's own source in a stack trace, as in "tools.ts:12". */
export function sourceLineOf(bundle: string, stack: string): string | undefined {
  const start = bundle.lastIndexOf(MAP_PREFIX);
  if (start < 0) return undefined;
  const payload = Buffer.from(bundle.slice(start + MAP_PREFIX.length), 'base64').toString();
  const map = new SourceMap(JSON.parse(payload) as SourceMapPayload);
  for (const [, line, column] of stack.matchAll(FRAME)) {
    const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
    if ('originalSource' in entry && entry.originalSource?.startsWith('pack:')) {
      return `${entry.originalSource.slice('pack:'.length)}:${entry.originalLine + 1}`;
    }
  }
  return undefined;
}
