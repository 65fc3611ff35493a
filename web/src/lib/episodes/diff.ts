import { diffArrays } from 'diff';

export interface Line {
  mark: ' ' | '+' | '-';
  text: string;
  /** From 1: in the old file for a removed line, else in the new one. */
  number: number;
}

const CONTEXT_LINES = 3;
// Past this many edits, a search for the shared lines would freeze the page, so the file is shown as replaced.
const MOST_EDITS = 2000;

const linesOf = (text: string | null): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

export function diffLines(beforeText: string | null, afterText: string | null): Line[] {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const changes = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  let [old, now] = [0, 0];
  return changes.flatMap(({ value, added, removed }) =>
    value.map((text): Line => {
      if (!added) old++;
      if (!removed) now++;
      return removed ? { mark: '-', text, number: old } : { mark: added ? '+' : ' ', text, number: now };
    }),
  );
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
