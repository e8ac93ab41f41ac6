import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { mean, median, standardDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { addDays } from '../../src/days/days.js';
import { daysOf, newLesson } from '../../src/expect/lesson.js';
import { fitReference, siftReference } from '../../src/expect/reference-lessons.js';
import { Series } from '../../src/expect/series.js';
import { middle, middleMean } from '../../src/stats/middle.js';

const MONDAY = '2025-01-06';
const dayAt = (index) => daysOf({ from: addDays(MONDAY, index), to: addDays(MONDAY, index) });
const noise = (seed) => randomNormal.source(randomLcg(seed))();

function taught(levels, samplingVariance = 0) {
  const series = new Series(1, 371, false, []);
  series.lessons.push(...levels.map((level, index) => newLesson(dayAt(index), { level, samplingVariance })));
  fitReference(series.lessons, true);
  return series;
}
const days = (count, level) => Array.from({ length: count }, (_, day) => level(day));

test('the centre follows a trend and the weekday', () => {
  const truth = (day) => 0.02 * day + (day % 7 > 4 ? -1 : 0);
  const series = taught(days(91, truth));
  for (const day of [91, 96]) expect(series.expect(dayAt(day), 0).recent.centre).toBeCloseTo(truth(day), 1);
});

test('a step is no trend', () => {
  const { centre } = taught(days(91, (day) => (day < 70 ? 0 : 1))).expect(dayAt(91), 0).recent;
  expect(centre).toBeCloseTo(1, 9);
});

test.each([0.1, 0.2, 0.3])('the spread is what the days had, whatever part of it is sampling, seed %f', (seed) => {
  const normal = noise(seed);
  const levels = days(364, () => 2 * normal());
  for (const sampling of [0, 2]) {
    const { usual } = taught(levels, sampling).expect(dayAt(364), sampling).known.spread;
    expect(usual / standardDeviation(levels)).toBeCloseTo(1, 1);
  }
});

test('storms widen the tail, and leave the centre where it was', () => {
  const normal = noise(0.4);
  const { centre, spread } = taught(days(91, (day) => normal() + (day % 30 === 9 ? 12 : 0))).expect(
    dayAt(91),
    1,
  ).recent;
  expect(Math.abs(centre)).toBeLessThan(1);
  expect(2.576 * spread.tail).toBeGreaterThan(10);
});

test.each([
  ['a long tail is kept', [0.3, 0.5, 0.8, 1.2], []],
  ['days that stand apart are not', [0.3, 8, 8, 8], [8, 8, 8]],
])('in a reference, %s', (_, far, expected) => {
  const levels = days(28, (day) => (day % 6 === 5 ? far[(day - 5) / 6] : 0.1 * Math.sin(day * day)));
  const [{ lessons }, aside] = [taught(levels), []];
  siftReference(
    lessons,
    (index, deviation) => Math.abs(lessons[index].stray) > 5 * deviation && aside.push(levels[index]) > 0,
  );
  expect(aside).toEqual(expected);
});

test('the quick median and trimmed mean agree with the library', () => {
  const lists = fc.array(fc.integer({ min: -50, max: 50 }), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(lists, (values) => {
      expect(middle([...values])).toBeCloseTo(median(values), 9);
      expect(middleMean([...values], 0)).toBeCloseTo(mean(values), 9);
      expect(middleMean([...values, ...values, 1e9, -1e9], 1 / (2 * values.length + 2))).toBeCloseTo(mean(values), 9);
    }),
    { seed: 1 },
  );
});
