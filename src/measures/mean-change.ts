import { weekday } from '../days/days.js';
import type { Profile } from '../profile/profile.js';
import { addAt, at, total, zeros } from '../stats/arrays.js';
import type { View } from './check.js';
import type { Baseline } from './timeline.js';
import { ofReference, type Window, wobble } from './variation.js';

/** A quantity that each row has, summed over a profile. */
export type Summed = (profile: Profile) => { sum: number; rows: number };

// Chance spreads the weekdays' means this far for about one column in a hundred.
const CLEARLY_KEPT = 0.75;

/**
 * Each weekday's mean in the reference, drawn towards the overall mean by as much as noise explains their spread.
 * `onlyIfClear` gives the overall mean unless the pattern is strong and the weekday was seen twice.
 */
export function weekdayMeans({ days, whole }: Baseline, summed: Summed, onlyIfClear = false): number[] {
  const overall = summed(whole).sum / summed(whole).rows;
  const daily = [...days]
    .map(([day, profile]) => ({ weekday: weekday(day), ...summed(profile) }))
    .filter(({ rows }) => rows > 0);
  const [sums, rows] = [zeros(7), zeros(7)];
  for (const day of daily) {
    addAt(sums, day.weekday, day.sum);
    addAt(rows, day.weekday, day.rows);
  }
  const means = sums.map((sum, index) => (at(rows, index) > 0 ? sum / at(rows, index) : overall));
  const present = rows.filter(Boolean).length;
  const between = total(means.map((mean, index) => at(rows, index) * (mean - overall) ** 2)) / (present - 1);
  const within =
    total(daily.map((day) => day.rows * (day.sum / day.rows - at(means, day.weekday)) ** 2)) / (daily.length - present);
  const kept = between > within ? 1 - within / between : 0;
  const isClear = (index: number): boolean =>
    kept >= CLEARLY_KEPT && daily.filter((day) => day.weekday === index).length > 1;
  return means.map((mean, index) => (onlyIfClear && !isClear(index) ? overall : overall + kept * (mean - overall)));
}

export interface MeanChange {
  value: number;
  /** The reference's mean for the same weekdays. */
  expected: number;
  error: number;
  /** The distance in standard deviations of sampling, and of sampling and wobble together. */
  surprise: number;
  z: number;
}

/** How the mean of a per-row quantity, whose variance in the reference is `variance`, stands against the reference. */
export function meanChange(view: View, key: string, summed: Summed, variance: number): MeanChange {
  const { baseline } = view.track;
  const means = ofReference(baseline, `weekdays ${key}`, () => weekdayMeans(baseline, summed));
  const stand = ({ days }: Pick<Window, 'days'>): { value: number; expected: number; rows: number } => {
    let [sum, expected, rows] = [0, 0, 0];
    for (const [day, profile] of days) {
      const part = summed(profile);
      sum += part.sum;
      rows += part.rows;
      expected += part.rows * at(means, weekday(day));
    }
    return { value: sum / rows, expected: expected / rows, rows };
  };
  const excess = wobble(view, key, (window) => {
    const { value, expected, rows } = stand(window);
    return rows > 0 ? { difference: value - expected, variance: variance / rows } : undefined;
  });
  const { value, expected, rows } = stand(view);
  const sampling = Math.max(
    variance * (1 / rows + 1 / ofReference(baseline, `rows ${key}`, () => summed(baseline.whole).rows)),
    1e-24,
  );
  const distance = Math.abs(value - expected);
  return {
    value,
    expected,
    error: Math.sqrt(sampling),
    surprise: distance / Math.sqrt(sampling),
    z: distance / Math.sqrt(sampling + excess),
  };
}
