import { sum } from '$lib/format';

export type Weights = { key: string; weight: number }[];

function normalised(weights: Weights): Weights {
  const total = sum(weights, ({ weight }) => weight);
  return weights.map(({ key, weight }) => ({ key, weight: total > 0 ? weight / total : 1 / weights.length }));
}

/** Reads `cost:0.5,honesty:0.5`. A stage that it leaves out keeps its weight, and the whole is scaled to 1. */
export function parseWeights(text: string | null, nominal: Weights): Weights {
  const given = Object.fromEntries((text ?? '').split(',').map((pair) => pair.split(':')));
  return normalised(
    nominal.map(({ key, weight }) => {
      const wanted = Number.parseFloat(given[key]);
      return { key, weight: Number.isFinite(wanted) && wanted >= 0 ? wanted : weight };
    }),
  );
}

export const printWeights = (weights: Weights): string =>
  weights.map(({ key, weight }) => `${key}:${Number(weight.toFixed(4))}`).join(',');

/** Sets one weight. The others share what is left in the proportions that they had. */
export function moveWeight(weights: Weights, moved: string, to: number): Weights {
  const others = normalised(weights.filter(({ key }) => key !== moved));
  return weights.map(({ key }) => ({
    key,
    weight: key === moved ? to : (1 - to) * (others.find((other) => other.key === key)?.weight ?? 0),
  }));
}
