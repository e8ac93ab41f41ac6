import { cached } from '../plumbing/memo.js';

export type Group<Item> = [Item, ...Item[]];

/** Groups come in the order of their first items. Node 20 has no `Map.groupBy`. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Group<Item>[] {
  const groups = new Map<string, Item[]>();
  for (const item of items) cached(groups, keyOf(item), () => []).push(item);
  return [...groups.values()] as Group<Item>[];
}
