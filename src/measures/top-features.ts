import type { Model } from '../config/model.js';

/** The features that raise drift alerts: those with an importance above 0 by importance, then the rest by our ranking. */
export function topFeatures({ features, topFeatures: count }: Model, ranking: string[]): string[] {
  const place = new Map(ranking.map((name, index) => [name, index]));
  return features
    .filter(({ importance }) => importance !== 0)
    .sort((a, b) => (b.importance ?? 0) - (a.importance ?? 0) || (place.get(a.name) ?? 0) - (place.get(b.name) ?? 0))
    .slice(0, count)
    .map(({ name }) => name);
}
