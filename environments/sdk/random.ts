/** A seeded source: the same seed gives the same draws on every machine. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  /** A copy, in a new order. */
  shuffle<T>(items: readonly T[]): T[];
  /** `count` different items, or all of them when there are fewer. */
  sample<T>(items: readonly T[], count: number): T[];
  /** `count` different ids in no order, such as "INV-4821", so that an id says nothing about its record. */
  ids(prefix: string, count: number): string[];
}

/** Mulberry32, started from an FNV-1a hash of the parts. Different parts give unrelated streams. */
export function createRandom(...parts: (string | number)[]): Random {
  let position = 0x811c9dc5;
  for (const character of parts.join('/')) position = Math.imul(position ^ character.charCodeAt(0), 0x01000193);

  const next = (): number => {
    position = (position + 0x6d2b79f5) | 0;
    let bits = Math.imul(position ^ (position >>> 15), position | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (min: number, max: number): number => min + Math.floor(next() * (max - min + 1));
  const sample = <T>(items: readonly T[], count: number): T[] => {
    const left = [...items];
    const taken: T[] = [];
    while (taken.length < count && left.length > 0) taken.push(...left.splice(int(0, left.length - 1), 1));
    return taken;
  };

  return {
    next,
    int,
    sample,
    chance: (probability) => next() < probability,
    shuffle: (items) => sample(items, items.length),
    pick<T>(items: readonly T[]): T {
      if (items.length === 0) throw new Error('random.pick was given an empty list.');
      return items[int(0, items.length - 1)] as T;
    },
    ids(prefix, count) {
      const least = 10 ** Math.max(3, String(count).length);
      const ids = new Set<string>();
      while (ids.size < count) ids.add(`${prefix}-${int(least, least * 10 - 1)}`);
      return [...ids];
    },
  };
}
