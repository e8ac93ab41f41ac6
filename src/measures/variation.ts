import { addDays, type Day, eachDay, spanLength, trailing } from '../days/days.js';
import { cached, memo } from '../plumbing/memo.js';
import { type DayProfile, mergeProfiles, type Profile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { FEWEST_ROWS, type View } from './check.js';
import { isDayLevel } from './day-level.js';
import { lumpiness } from './lumpiness.js';
import type { Baseline } from './timeline.js';

export interface Window {
  days: [Day, DayProfile][];
  profile: Profile;
}

const LENGTHS = [28, 7, 3, 1];
const WIDENING = 1.5;

/** The length of the reference's windows that a span is compared with. */
export const comparableLength = ({ span }: View): number =>
  LENGTHS.find((length) => length <= spanLength(span)) as number;

export const referenceWindows = memo((baseline: Baseline, length: number): Window[] => {
  if (!baseline.span) return [];
  const ends = eachDay({ from: addDays(baseline.span.from, length - 1), to: baseline.span.to });
  return ends
    .filter((_, index) => (ends.length - 1 - index) % Math.ceil(length / 4) === 0)
    .map((end) => {
      const days = eachDay(trailing(end, length)).flatMap((day): Window['days'] => {
        const profile = baseline.days.get(day);
        return profile ? [[day, profile]] : [];
      });
      return {
        days,
        profile: mergeProfiles(
          baseline.layout,
          days.map(([, profile]) => profile),
        ),
      };
    })
    .filter(({ profile }) => profile.rows >= FEWEST_ROWS);
});

const learned = memo((_baseline: Baseline): Map<string, unknown> => new Map());

/** Computes something about the reference once. The key must name all that it depends on. */
export function ofReference<T>(baseline: Baseline, key: string, compute: () => T): T {
  return cached(learned(baseline), key, compute) as T;
}

/**
 * A limit that the reference's own windows would have stayed well within. One window in thirty is ignored, so that a
 * broken day inside the reference does not blind the check.
 */
export function widened(view: View, key: string, limit: number, measure: (window: Window) => number): number {
  const { baseline } = view.track;
  const length = comparableLength(view);
  const worst = ofReference(baseline, `worst ${key} ${length}`, () => {
    const values = referenceWindows(baseline, length).map(measure).filter(Number.isFinite);
    return values.sort((a, b) => b - a)[Math.floor(values.length / 30)] ?? 0;
  });
  return Math.max(limit + (lumpiness(view.track) > 1 ? worst : 0), WIDENING * worst);
}

/** A window's distance from what was expected of it, and the variance that sampling alone gives that distance. */
export interface Residual {
  difference: number;
  variance: number;
}

/** The variance between the reference's windows beyond what sampling explains: the model's everyday wobble. */
export function wobble(view: View, key: string, residual: (window: Window) => Residual | undefined): number {
  const { baseline } = view.track;
  const days = baseline.span ? spanLength(baseline.span) : 0;
  // With under three separate windows, shorter ones give the safer figure.
  const length = LENGTHS.find((candidate) => candidate <= comparableLength(view) && 3 * candidate <= days) ?? 1;
  return ofReference(baseline, `wobble ${key} ${length}`, () => {
    const residuals = referenceWindows(baseline, length).flatMap((window) => residual(window) ?? []);
    const separate = days / length;
    if (residuals.length < 2 || separate < 2) return 0;
    const mean = (values: number[]): number => total(values) / values.length;
    const spread = (mean(residuals.map(({ difference }) => difference ** 2)) * separate) / (separate - 1);
    return Math.max(0, spread - mean(residuals.map(({ variance }) => variance))) * (1 + 1 / separate);
  });
}

/** Less than a week of a feature with one value a day shows no drift, so no built-in limit applies. */
export const isTooShortFor = (view: View, index: number): boolean =>
  comparableLength(view) < 7 && isDayLevel(view.track.baseline, index);

/** The setting for the span's length, from those for 1, 3 and 7 or more days. */
export function byLength<T>(view: View, settings: [T, T, T]): T {
  const length = comparableLength(view);
  return settings[length === 1 ? 0 : length === 3 ? 1 : 2];
}
