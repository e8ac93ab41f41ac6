import { type Group, groupsByKey } from '../plumbing/groups.js';

export type { Group };

export const groupBy = <Item>(items: Item[], keyOf: (item: Item) => string): Group<Item>[] => [
  ...groupsByKey(items, keyOf).values(),
];
