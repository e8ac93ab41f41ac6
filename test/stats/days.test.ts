import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addDays, eachDay, isDay, lastCompleteDay, startOfDay, wholeWindows } from '../../src/days/days.js';

test('a day is complete some hours after it ends in its own zone', () => {
  const clock = { timezone: 'Asia/Tokyo', readyAfterMs: 6 * 3_600_000 };
  expect(lastCompleteDay(new Date('2026-05-04T20:59:00Z'), clock)).toBe('2026-05-03');
  expect(lastCompleteDay(new Date('2026-05-04T21:00:00Z'), clock)).toBe('2026-05-04');
});

test('the day on which the clocks go forward has 23 hours', () => {
  expect(startOfDay('2026-03-30', 'Europe/London') - startOfDay('2026-03-29', 'Europe/London')).toBe(23 * 3_600_000);
});

test('only real calendar days are days', () => {
  expect(['2024-02-29', '2026-02-29', '2026-13-01', '1/2/2026'].map(isDay)).toEqual([true, false, false, false]);
});

test('whole windows lie inside the span, follow each other, and start on Mondays or firsts', () => {
  fc.assert(
    fc.property(fc.nat(2000), fc.nat(200), fc.constantFrom('week', 'month'), (start, length, unit) => {
      const span = { from: addDays('2023-01-01', start), to: addDays('2023-01-01', start + length) };
      const isStart = (day) => (unit === 'week' ? new Date(day).getUTCDay() === 1 : day.endsWith('-01'));
      const starts = eachDay({ from: span.from, to: addDays(span.to, 1) }).filter(isStart);
      expect(wholeWindows(span, unit)).toEqual(
        starts.slice(1).map((next, index) => ({ from: starts[index], to: addDays(next, -1) })),
      );
    }),
    { seed: 3 },
  );
});
