import { linearRegression, mean, sampleStandardDeviation, sum } from 'simple-statistics';
import { expect, test } from 'vitest';
import { timelineOf } from '../support/count-in-memory.js';
import { simulate } from '../support/simulate.js';
import { surroundings } from '../support/surroundings.js';

// The benchmark's figures mean something only if the rows have what each setting says.
function year(setting) {
  const simulation = simulate({ seed: 3, days: 274, rows: 200, features: 8, ...setting });
  return [...simulation.days].map(({ rows }, at) => ({ ...simulation.world[at], rows }));
}
const rowsOf = (days) => days.flatMap(({ rows }) => rows);
const level = (days, feature) => mean(rowsOf(days).flatMap(({ values }) => values[feature] ?? []));
const surplus = (rows) => mean(rows.map(({ label, outputs }) => label - outputs[0]));
const months = (days) => Array.from({ length: 12 }, (_, month) => days.slice(30 * month, 30 * month + 30));

test('seasons move an input by two deviations in a year, and the model stays right', () => {
  const parts = months(year({ seasons: 1 }));
  const levels = parts.map((days) => level(days, 1) / 30);
  expect(Math.max(...levels) - Math.min(...levels)).toBeCloseTo(2, 0);
  for (const days of parts) expect(Math.abs(surplus(rowsOf(days)))).toBeLessThan(0.025);
});

test("weather is shared by a day's rows", () => {
  const spread = (setting) => sampleStandardDeviation(year(setting).map((day) => level([day], 1) / 30));
  expect(spread({})).toBeLessThan(0.12);
  expect(spread({ weather: 0.3 })).toBeGreaterThan(0.24);
});

test('a storm moves the inputs, raises the base rate and weakens the ranking', () => {
  const days = year({ storms: 12 });
  const [stormy, calm] = [days.filter(({ storm }) => storm > 0), days.filter(({ storm }) => storm === 0)];
  const slope = (some) => linearRegression(rowsOf(some).map(({ outputs, label }) => [outputs[0], label])).m;
  const century = surroundings(new Array(36_525).fill(''), { seed: 3, storms: 12 });
  // Twelve storms of two days each, less those that could not start during another.
  expect(century.filter(({ storm }) => storm > 0).length / 100 / 23.2).toBeCloseTo(1, 0.8);
  expect(level(calm, 1) - level(stormy, 1)).toBeGreaterThan(20);
  expect(mean(rowsOf(stormy).map(({ label }) => label))).toBeGreaterThan(
    1.5 * mean(rowsOf(calm).map(({ label }) => label)),
  );
  expect(slope(stormy)).toBeLessThan(0.8 * slope(calm));
});

test('counters rise every month, and volume grows every week', () => {
  const days = year({ counters: 3, growth: 0.02 });
  const levels = months(days).map((some) => level(some, 2));
  expect(levels).toEqual(levels.toSorted((a, b) => a - b));
  const rowsFrom = (at) => sum(days.slice(at, at + 28).map(({ rows }) => rows.length));
  expect(rowsFrom(35 * 7) / rowsFrom(0) / 1.02 ** 35).toBeCloseTo(1, 0.7);
});

test('holidays are in the calendar, and each week has a version on the one reference', () => {
  const options = { seed: 3, days: 35, rows: 100, features: 8, retrains: true };
  const { tracks, calendar } = timelineOf(simulate({ ...options, holidays: 'closed' }));
  expect(tracks.map(({ version, days }) => `${version} ${days.size}`).join()).toBe('v0 90,v1 7,v2 7,v3 7,v4 7,v5 6');
  expect(new Set(tracks.map(({ baseline }) => baseline)).size).toBe(1);
  expect([calendar('2023-05-01')?.kind, calendar('2023-05-02')]).toEqual(['holiday', undefined]);
  const small = timelineOf(simulate({ ...options, holidays: 'quiet' })).tracks[5].days.get('2023-05-01');
  expect(small.rows).toBeLessThan(40);
});
