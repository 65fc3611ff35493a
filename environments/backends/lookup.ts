import type { Random } from 'gatewright/sdk';

/** The records whose text holds every word of the query, in any letter case. No query matches them all. */
export function matching<Item>(records: Item[], query: string | undefined, textOf: (record: Item) => string): Item[] {
  const words = query?.toLowerCase().match(/[^\s,]+/g);
  if (!words) return records;
  return records.filter((record) => {
    const text = textOf(record).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** A sorted copy. Generators sort by id or time, so that a record's place says nothing about its part in the task. */
export function sortedBy<Item>(records: readonly Item[], keyOf: (record: Item) => string | number): Item[] {
  return records.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : keyOf(a) > keyOf(b) ? 1 : 0));
}

/** Gives a new id at each call, such as "ORD-48213", for a generator that cannot count its records beforehand. */
export function idSource(random: Random): (prefix: string) => string {
  const used = new Set<number>();
  return (prefix) => {
    let number: number;
    do number = random.int(10_000, 99_999);
    while (used.has(number));
    used.add(number);
    return `${prefix}-${number}`;
  };
}
