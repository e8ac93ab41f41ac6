import { at } from '../stats/arrays.js';
import type { Vector } from '../stats/vectors.js';
import type { Sample } from './profile.js';

// In standard deviations. A fair draw that is taken for an unfair one only costs a second query.
const CHANCE = 4;
// Bins are pooled up to this many expected rows, so that their counts are close to normal.
const FEWEST_EXPECTED = 20;

/**
 * Whether the `drawn` counts are within chance of a `rate` of the `exact` ones. Rows that are alike are drawn all or
 * none, which shows as one bin far out, or as all of them too scattered.
 */
export function isFairDraw(exact: Vector, drawn: Vector, rate: number): boolean {
  if (rate >= 1) return true;
  let [expected, found, pools, scatter] = [0, 0, 0, 0];
  for (let bin = 0; bin < exact.length; bin++) {
    expected += rate * at(exact, bin);
    found += at(drawn, bin);
    if (expected < FEWEST_EXPECTED && bin < exact.length - 1) continue;
    const squared = (found - expected) ** 2 / (Math.max(expected, FEWEST_EXPECTED) * (1 - rate));
    if (squared > (CHANCE + 0.5) ** 2) return false;
    [expected, found, pools, scatter] = [0, 0, pools + 1, scatter + squared];
  }
  return scatter < pools + CHANCE * Math.sqrt(2 * pools);
}

/** An order that follows from the rows alone and has no pattern, since engines return rows in any and readers take every nth. */
export function shuffled({ bins, outcome }: Sample): Sample {
  const order = new Int32Array(outcome.length).map((_, row) => row);
  const known = outcome.map((value) => (Number.isNaN(value) ? Number.MAX_VALUE : value));
  order.sort((a, b) => {
    for (const column of bins) if (column[a] !== column[b]) return (column[a] as number) - (column[b] as number);
    return (known[a] as number) - (known[b] as number);
  });
  // Fisher and Yates's shuffle, on Park and Miller's generator.
  for (let last = order.length - 1, state = 1 + order.length; last > 0; last--) {
    state = (state * 48_271) % 2_147_483_647;
    const [other, row] = [state % (last + 1), order[last] as number];
    order[last] = order[other] as number;
    order[other] = row;
  }
  return { bins: bins.map((column) => inOrder(column, order)), outcome: inOrder(outcome, order) };
}

function inOrder<Values extends Int16Array | Vector>(values: Values, order: Int32Array): Values {
  const moved = values.slice() as Values;
  for (let place = 0; place < order.length; place++) moved[place] = values[order[place] as number] as number;
  return moved;
}
