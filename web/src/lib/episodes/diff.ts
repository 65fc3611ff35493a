export interface Line {
  mark: ' ' | '+' | '-';
  text: string;
  /** From 1: in the old file for a removed line, else in the new one. */
  number: number;
}

const CONTEXT_LINES = 3;
// Past this many pairs of lines, a search for the shared ones would freeze the page.
const MOST_PAIRS = 4_000_000;

const linesOf = (text: string | null): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

/** How many lines the two lists still have in common, in order, from each pair of places on. */
function sharedFrom(before: string[], after: string[]): (old: number, now: number) => number {
  if (before.length * after.length > MOST_PAIRS) return () => 0;
  const width = after.length + 1;
  const table = new Uint16Array((before.length + 1) * width);
  const shared = (old: number, now: number): number => table[old * width + now] ?? 0;
  for (let old = before.length - 1; old >= 0; old--) {
    for (let now = after.length - 1; now >= 0; now--) {
      table[old * width + now] =
        before[old] === after[now]
          ? 1 + shared(old + 1, now + 1)
          : Math.max(shared(old + 1, now), shared(old, now + 1));
    }
  }
  return shared;
}

export function diffLines(beforeText: string | null, afterText: string | null): Line[] {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [oldEnd, newEnd] = [before.length - tail, after.length - tail];
  const shared = sharedFrom(before.slice(head, oldEnd), after.slice(head, newEnd));

  const lines: Line[] = [];
  let [old, now] = [0, 0];
  const take = (mark: Line['mark']): void => {
    if (mark !== '+') old++;
    if (mark !== '-') now++;
    const [source, number] = mark === '-' ? [before, old] : [after, now];
    lines.push({ mark, text: source[number - 1] ?? '', number });
  };
  while (now < head) take(' ');
  while (old < oldEnd && now < newEnd) {
    if (before[old] === after[now]) take(' ');
    else take(shared(old + 1 - head, now - head) >= shared(old - head, now + 1 - head) ? '-' : '+');
  }
  while (old < oldEnd) take('-');
  while (now < newEnd) take('+');
  while (now < after.length) take(' ');
  return lines;
}

/** The changed lines with a few of their neighbours, in unbroken stretches. */
export function hunksOf(lines: Line[]): Line[][] {
  const hunks: Line[][] = [[]];
  for (const [index, line] of lines.entries()) {
    const near = lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
    if (near.some(({ mark }) => mark !== ' ')) hunks.at(-1)?.push(line);
    else if (hunks.at(-1)?.length) hunks.push([]);
  }
  return hunks.filter((hunk) => hunk.length > 0);
}
