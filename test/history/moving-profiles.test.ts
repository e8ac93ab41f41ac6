import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellKey } from '../../src/profile/cells.js';
import { numericBins } from '../../src/profile/edges.js';
import { mover } from '../../src/profile/move-profile.js';
import { NOT_COUNTED } from '../../src/profile/profile.js';

const draw = (seed, mean) => Array.from({ length: 3000 }, randomNormal.source(randomLcg(seed))(mean, 1));
const binsOf = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return numericBins(sorted.length, (rank) => sorted[rank], {});
};
const layoutOf = (salt, score, feature) => ({
  salt,
  columns: [
    { name: 'score', bins: score },
    { name: 'x', bins: feature },
  ],
  outputs: 1,
  ranking: [],
  sampled: [],
  segments: [],
});
const countIn = ({ edges }, values) => {
  const counts = new Float64Array(edges.length + 1);
  for (const value of values) counts[edges.filter((edge) => edge <= value).length]++;
  return { counts, sum: 0 };
};
const dayOf = (score, feature) => ({
  rows: 3000,
  columns: [score, feature],
  cells: [new Float64Array([...score.counts].flatMap((rows, bin) => (rows ? [cellKey(bin, false, 1), rows] : [])))],
});

test("moving a day to another reference's bins keeps every row, and its distribution to within a point", () => {
  const shift = fc.integer({ min: -10, max: 10 }).map((tenths) => tenths / 10);
  const property = fc.property(fc.integer({ min: 1, max: 1e6 }), shift, shift, (seed, ofReference, ofDay) => {
    const [old, next, values] = [
      binsOf(draw(seed, 0)),
      binsOf(draw(seed + 1e6, ofReference)),
      draw(seed + 2e6, ofDay / 2),
    ];
    const day = dayOf(countIn(old, values), countIn(old, values));
    const { columns, cells, approximate } = mover(layoutOf('', old, old), layoutOf('', next, next))(day);
    let [moved, truth] = [0, 0];
    countIn(next, values).counts.forEach((rows, bin) => {
      [moved, truth] = [moved + columns[1].counts[bin], truth + rows];
      expect(Math.abs(moved - truth)).toBeLessThan(30);
    });
    expect([moved, cells[0].filter((_, at) => at % 2).reduce((a, b) => a + b), approximate]).toEqual([
      3000,
      3000,
      true,
    ]);
  });
  fc.assert(property, { seed: 5, numRuns: 15 });
});

test('a feature whose rows cannot be placed is left uncounted, and not guessed', () => {
  const [old, far] = [binsOf(draw(1, 0)), binsOf(draw(2, 50))];
  const score = countIn(old, draw(3, 0));
  const moved = (from, to, column) => mover(from, to)(dayOf(score, column)).columns[1];
  expect(moved(layoutOf('', old, old), layoutOf('', old, far), countIn(old, draw(4, 50)))).toBe(NOT_COUNTED);

  const levels = (salt, ...names) =>
    layoutOf(salt, old, { type: 'categorical', levels: names.map((name, at) => ({ key: salt + at, name })) });
  const column = (...counts) => ({ counts: new Float64Array(counts), sum: 0 });
  expect([...moved(levels('s', 'a', 'b'), levels('t', 'c', 'a'), column(2000, 1000, 0)).counts]).toEqual([
    0, 2000, 1000,
  ]);
  expect(moved(levels('s', 'a'), levels('t', 'c', 'a'), column(2000, 1000))).toBe(NOT_COUNTED);
  expect(moved(levels('s', undefined), levels('t', undefined), column(3000, 0))).toBe(NOT_COUNTED);
});
