import { cached } from './memo.js';

export type Group<Item> = [Item, ...Item[]];

/** Groups come in the order of their first items. Node 20 has no `Map.groupBy`. */
export function groupsByKey<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Group<Item>> {
  const groups = new Map<string, Item[]>();
  for (const item of items) cached(groups, keyOf(item), () => []).push(item);
  return groups as Map<string, Group<Item>>;
}
