import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeProfile, encodeProfile } from '../../src/store/profile-bytes.js';

// On both sides of each width that counts are narrowed to.
const count = fc.oneof(fc.nat(3), fc.constantFrom(255, 256, 65_535, 65_536, 2 ** 32 - 1, 2 ** 32, 2 ** 45));
const counts = fc.array(count, { minLength: 1, maxLength: 8 }).map((values) => new Float64Array(values));
const sum = fc.double({ noNaN: true }).map((value) => value + 0);
const fields = {
  rows: count,
  offSum: count,
  lost: fc.array(fc.string({ unit: 'grapheme' })),
  outcomes: fc.option(fc.record({ labelled: count, brier0: sum }), { nil: undefined }),
  columns: fc.array(
    fc.record({ counts, sum, constant: sum, example: fc.string() }, { requiredKeys: ['counts', 'sum'] }),
  ),
  cells: fc.array(counts, { maxLength: 3 }),
};
const sample = fc.record({ bins: fc.array(fc.int16Array()), outcome: fc.float64Array() });
const day = fc.record({
  ...fields,
  sample,
  segments: fc.array(fc.array(fc.record(fields), { maxLength: 2 }), { maxLength: 2 }),
});

test('a profile comes back from its bytes unchanged', async () => {
  const property = fc.asyncProperty(day, async (profile) => {
    expect(decodeProfile(await encodeProfile(profile))).toMatchObject(profile);
  });
  await fc.assert(property, { seed: 3, numRuns: 60 });
});
