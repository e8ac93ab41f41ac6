import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rangeLabels } from '../../src/messages/html/bars.js';
import { nextUp } from '../../src/stats/next-up.js';

test('a label says which of its ends a bin holds', () => {
  expect(rangeLabels([0, nextUp(0), 4, 5])).toEqual(['< 0', '0', '> 0 to < 4', '4 to < 5', '≥ 5']);
  expect(rangeLabels([1012.5, 1012.9])).toEqual(['< 1,012.5', '1,012.5 to < 1,012.9', '≥ 1,012.9']);
});

test('a whole number is under the one label that reads as holding it', () => {
  function holds(label, value) {
    const [first, second] = label
      .replaceAll(',', '')
      .match(/-?[\d.]+/g)
      .map(Number);
    if (label.startsWith('<')) return value < first;
    return value >= first && (label.startsWith('≥') || value < second);
  }
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: -1e7, max: 1e7 }), { minLength: 1, maxLength: 9 }), (unsorted) => {
      const edges = unsorted.toSorted((a, b) => a - b);
      const labels = rangeLabels(edges);
      for (const value of edges.flatMap((edge) => [edge - 1, edge]))
        expect(labels.filter((label) => holds(label, value))).toEqual([
          labels[edges.filter((edge) => edge <= value).length],
        ]);
    }),
    { seed: 4 },
  );
});

test("no line of the documents' templates is over 200 characters", () => {
  const lines = fs
    .readdirSync('templates/html')
    .flatMap((file) => fs.readFileSync(`templates/html/${file}`, 'utf8').split('\n'));
  expect(lines.filter(({ length }) => length > 200)).toEqual([]);
});
