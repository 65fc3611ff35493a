export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A JSON value on one line, without the quotes and outer braces that only get in a reader's way. */
export function inline(value: unknown, depth = 0): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, depth + 1)).join(', ')}]`;
  if (!isRecord(value)) return value === '' ? '""' : String(value);
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${inline(field, depth + 1)}`);
  return depth === 0 ? fields.join(', ') : `{${fields.join(', ')}}`;
}

/** A JSON value as an outline, in which a command's output or a message keeps its own lines. */
export function outline(value: unknown): string {
  const nested = (text: string): string => text.trimEnd().replaceAll('\n', '\n  ');
  const short = inline(value, 1);
  if (Array.isArray(value) && (short.length > 80 || short.includes('\n'))) {
    return value
      .map((item) => `- ${nested(inline(item).length <= 100 ? inline(item, isRecord(item) ? 0 : 1) : outline(item))}`)
      .join('\n');
  }
  if (!isRecord(value) || short === '{}') return short;
  return Object.entries(value)
    .map(([name, field]) => {
      const text = outline(field);
      return `${name}:${text.includes('\n') || (isRecord(field) && text !== '{}') ? '\n  ' : ' '}${nested(text)}`;
    })
    .join('\n');
}
