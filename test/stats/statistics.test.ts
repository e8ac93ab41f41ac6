import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { quantileSorted } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { binMeans, binOf, psiCounts } from '../../src/profile/bins.js';
import { numericBins } from '../../src/profile/edges.js';
import { applyTrees, boostTrees } from '../../src/stats/boosted-trees.js';
import { chiSquareQuantile } from '../../src/stats/chi-square-quantile.js';
import { forecast } from '../../src/stats/forecast.js';
import { guardedPsi } from '../../src/stats/guarded-psi.js';
import { isotonic } from '../../src/stats/isotonic.js';
import { jensenShannon } from '../../src/stats/jensen-shannon.js';
import { kolmogorovSmirnov } from '../../src/stats/kolmogorov-smirnov.js';
import { nextDown, nextUp } from '../../src/stats/next-up.js';
import { psi } from '../../src/stats/psi.js';
import { averagePrecision, rocAuc } from '../../src/stats/ranking-metrics.js';
import { shareSurprise } from '../../src/stats/share-surprise.js';
import { wasserstein } from '../../src/stats/wasserstein.js';

const SEEDED = { seed: 7, numRuns: 100 };
const sum = (values) => values.reduce((a, b) => a + b, 0);
const sorted = (values) => [...values].sort((a, b) => a - b);

function binsOf(values) {
  const ascending = sorted(values);
  return numericBins(ascending.length, (rank) => ascending[rank], {});
}

function countIn(bins, values) {
  const counts = new Array(bins.edges.length + 1).fill(0);
  for (const value of values) counts[binOf(bins.edges, value)]++;
  return { counts, sum: sum(values) };
}

describe('distances', () => {
  test('PSI and Jensen-Shannon match values worked by hand', () => {
    expect(psi([50, 50], [25, 75])).toBeCloseTo(0.25 * Math.log(3), 12);
    expect(psi([90, 10], [100, 0])).toBeCloseTo(0.1 * Math.log(1 / 0.9) + (0.1 - 1e-6) * Math.log(1e5), 12);
    expect(jensenShannon([1, 0], [0, 1])).toBe(1);
    expect(jensenShannon([1, 0], [1, 1])).toBeCloseTo(Math.sqrt(1.5 - 0.75 * Math.log2(3)), 12);
  });

  test('PSI is symmetric, never negative, and 0 for equal shares', () => {
    const counts = fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 6, maxLength: 6 });
    fc.assert(
      fc.property(counts, counts, (a, b) => {
        expect(psi(a, b)).toBeGreaterThanOrEqual(0);
        expect(psi(a, b)).toBeCloseTo(psi(b, a), 12);
        expect(
          psi(
            a,
            a.map((count) => 3 * count),
          ),
        ).toBeCloseTo(0, 12);
      }),
      SEEDED,
    );
  });

  test.each([
    ['a shifted normal', (z) => z, (z) => z + 0.4],
    ['a wider normal', (z) => z, (z) => 2 * z],
    ['a heavier tail', (z) => Math.exp(z), (z) => Math.exp(1.3 * z)],
    ['dollars turned to cents', (z) => Math.exp(z), (z) => 100 * Math.exp(z)],
    ['counts', (z) => Math.round(Math.abs(3 * z)), (z) => Math.round(Math.abs(4 * z))],
  ])('KS and Wasserstein from bins are near those from rows, for %s', (_, before, after) => {
    const normal = randomNormal.source(randomLcg(0.3))();
    const [a, b] = [before, after].map((shape) => sorted(Array.from({ length: 4000 }, () => shape(normal()))));
    const bins = binsOf(a);
    const [reference, current] = [a, b].map((values) => countIn(bins, values));
    const shareUpTo = (values, x) => values.findLastIndex((value) => value <= x) / values.length;
    const exactKs = Math.max(
      ...[...a, ...b].filter((_, index) => index % 4 === 0).map((x) => Math.abs(shareUpTo(a, x) - shareUpTo(b, x))),
    );
    expect(Math.abs(kolmogorovSmirnov(reference.counts, current.counts) - exactKs)).toBeLessThan(0.01);
    const exactArea = sum(a.map((value, rank) => Math.abs(value - b[rank]))) / a.length;
    const area = wasserstein(
      ...[reference, current].map((column) => ({ counts: column.counts, means: binMeans(bins, column) })),
    );
    expect(Math.abs(area / exactArea - 1)).toBeLessThan(0.02);
  });
});

describe('bins', () => {
  test('PSI edges are the interpolated deciles when no value repeats', () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: -1e6, max: 1e6 }), { minLength: 30, maxLength: 200 }), (values) => {
        const { psiEdges, edges } = binsOf(values);
        expect(psiEdges).toHaveLength(9);
        for (const [index, edge] of psiEdges.entries())
          expect(edge).toBeCloseTo(quantileSorted(sorted(values), (index + 1) / 10), 6);
        expect(edges).toEqual(expect.arrayContaining(psiEdges));
      }),
      SEEDED,
    );
  });

  test('a flag that goes from 5% to 95% is seen', () => {
    const flags = (share) => Array.from({ length: 1000 }, (_, row) => Number(row < 1000 * share));
    const bins = binsOf(flags(0.05));
    const [before, after] = [0.05, 0.95].map((share) => psiCounts(bins, countIn(bins, flags(share)).counts));
    expect(psi(before, after)).toBeCloseTo(2 * 0.9 * Math.log(19), 9);
  });

  test('no double lies between a value and the next', () => {
    fc.assert(
      fc.property(fc.double({ noNaN: true, min: -1e300, max: 1e300 }), (value) => {
        expect(nextUp(value)).toBeGreaterThan(value);
        expect([value + 0, nextUp(value) + 0]).toContain((value + nextUp(value)) / 2 + 0);
        expect(nextDown(nextUp(value)) + 0).toBe(value + 0);
      }),
      SEEDED,
    );
  });
});

describe('chance', () => {
  test('chi-square quantiles are near the published table', () => {
    for (const [degrees, table] of [
      [9, 27.877],
      [30, 59.703],
      [100, 149.449],
    ]) {
      expect(Math.abs(chiSquareQuantile(0.999, degrees) / table - 1)).toBeLessThan(0.01);
    }
  });

  test('the guard clears undrifted samples of 40 rows that plain PSI would flag', () => {
    const uniform = randomLcg(0.1);
    const reference = new Array(10).fill(700);
    const samples = Array.from({ length: 500 }, () => {
      const counts = new Array(10).fill(0);
      for (let row = 0; row < 40; row++) counts[Math.floor(10 * uniform())]++;
      return counts;
    });
    expect(samples.filter((counts) => psi(reference, counts) > 0.2).length).toBeGreaterThan(200);
    expect(samples.filter((counts) => guardedPsi(reference, counts, false).beyondChance).length).toBeLessThanOrEqual(1);
  });

  test('the surprise of a share is the usual z for common events, and cautious for rare ones', () => {
    expect(shareSurprise(5200, 10_000, 500_000, 1_000_000)).toBeCloseTo(0.02 / Math.sqrt(0.25 * (1e-4 + 1e-6)), 2);
    expect(shareSurprise(4800, 10_000, 500_000, 1_000_000)).toBeLessThan(0);
    expect(shareSurprise(1, 20, 10, 10_000)).toBeLessThan(3);
  });
});

describe('ranking metrics', () => {
  const groups = fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 6 })), {
    minLength: 2,
    maxLength: 8,
  });
  const ranked = (pairs) => ({ positives: pairs.map(([p]) => p), negatives: pairs.map(([, n]) => n) });
  const scoresOf = (counts) => counts.flatMap((count, score) => new Array(count).fill(score));

  test('AUC and average precision equal their definitions over single rows', () => {
    fc.assert(
      fc.property(groups, (pairs) => {
        const table = ranked(pairs);
        const [positives, negatives] = [scoresOf(table.positives), scoresOf(table.negatives)];
        const wins = sum(positives.flatMap((p) => negatives.map((n) => (Math.sign(p - n) + 1) / 2)));
        expect(rocAuc(table).value).toBeCloseTo(wins / positives.length / negatives.length, 12);
        const atLeast = (scores, score) => scores.filter((other) => other >= score).length;
        const precisions = positives.map(
          (p) => atLeast(positives, p) / (atLeast(positives, p) + atLeast(negatives, p)),
        );
        expect(averagePrecision(table, () => true).value).toBeCloseTo(sum(precisions) / positives.length, 12);
      }),
      SEEDED,
    );
  });

  test('their sensitivities equal the effect of adding a small part of a row', () => {
    fc.assert(
      fc.property(groups, (pairs) => {
        for (const metric of [rocAuc, (table) => averagePrecision(table, () => true)]) {
          const before = metric(ranked(pairs));
          const nudged = (change) =>
            metric(
              ranked(
                pairs.with(
                  1,
                  pairs[1].map((rows, side) => rows + change[side]),
                ),
              ),
            ).value;
          expect(before.perPositive[1]).toBeCloseTo((nudged([1e-6, 0]) - before.value) / 1e-6, 5);
          expect(before.perNegative[1]).toBeCloseTo((nudged([0, 1e-6]) - before.value) / 1e-6, 5);
        }
      }),
      SEEDED,
    );
  });
});

describe('fits', () => {
  test('the isotonic fit equals the max-min formula', () => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 0, max: 9 })), {
          minLength: 1,
          maxLength: 8,
        }),
        (pairs) => {
          const [weights, sums] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
          const mean = (from, to) => sum(sums.slice(from, to + 1)) / sum(weights.slice(from, to + 1));
          const places = [...pairs.keys()];
          const fitted = isotonic(places, weights, sums);
          for (const place of places) {
            const lowest = (from) => Math.min(...places.slice(place).map((to) => mean(from, to)));
            expect(fitted[place]).toBeCloseTo(Math.max(...places.slice(0, place + 1).map(lowest)), 12);
          }
        },
      ),
      SEEDED,
    );
  });

  test('it is linear across places without rows, and level beyond the ends', () => {
    expect([...isotonic([0, 1, 2, 5, 6], [0, 1, 0, 1, 0], [0, 0, 0, 1, 0])]).toEqual([0, 0, 0.25, 1, 1]);
  });

  test('boosted trees learn an interaction', () => {
    const columns = [8, 64].map((period) =>
      Uint8Array.from({ length: 4096 }, (_, row) => Math.floor(row / (period / 8)) % 8),
    );
    const truth = Float64Array.from(columns[0], (a, row) => (a > 3 && columns[1][row] > 1 ? 10 : 0));
    const predicted = applyTrees(boostTrees(columns, truth.slice(), 60), columns, new Float64Array(4096));
    expect(Math.max(...predicted.map((value, row) => Math.abs(value - truth[row])))).toBeLessThan(0.01);
  });

  test('a forecast ignores noise and follows a trend', () => {
    const normal = randomNormal.source(randomLcg(0.2))();
    const series = (level) =>
      Array.from({ length: 30 }, (_, time) => ({ time, value: level(time) + normal(), variance: 1 }));
    expect(
      Math.abs(
        forecast(
          series(() => 0),
          32,
          0,
        ).departure,
      ),
    ).toBeLessThan(0.2);
    const { departure, variance } = forecast(
      series((time) => Math.max(0, time - 15)),
      32,
      0,
    );
    expect(departure).toBeGreaterThan(14);
    expect(Math.abs(departure - 17)).toBeLessThan(2 * Math.sqrt(variance));
  });
});
