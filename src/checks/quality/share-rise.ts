import { weekday } from '../../profile/days.js';
import type { Profile } from '../../profile/profile.js';
import { at, total } from '../../stats/arrays.js';
import { shareSurprise } from '../../stats/share-surprise.js';
import type { Measured, View } from '../check.js';
import { isDayLevel } from '../day-level.js';
import { lumpiness } from '../lumpiness.js';
import type { Baseline } from '../timeline.js';
import { ofReference, referenceWindows, type Window, weekdayMeans, widened } from '../variation.js';

// Quality checks run on every column every day, so they ask for far more evidence than one test would.
const EVIDENCE = 6;
const OFTEN = 0.2;

/** Rows of some bad kind, out of the rows that could be. */
export type Counted = (profile: Profile) => [bad: number, of: number];

/** The share of bad rows that the reference had on the same weekdays. Some columns are empty every weekend. */
function usualShare(reference: Baseline, key: string, counted: Counted, { days, profile }: Window): number {
  const shares = ofReference(reference, `weekdays ${key}`, () =>
    weekdayMeans(reference, (day) => {
      const [sum, rows] = counted(day);
      return { sum, rows };
    }),
  );
  return total(days.map(([day, { rows }]) => (rows / profile.rows) * at(shares, weekday(day))));
}

function isOftenWhollyBad(reference: Baseline, key: string, counted: Counted): boolean {
  return ofReference(reference, `wholly ${key}`, () => {
    const days = referenceWindows(reference, 1).map(({ profile }) => counted(profile));
    return days.filter(([bad, of]) => of > 0 && bad === of).length > OFTEN * days.length;
  });
}

/** The rule that most quality checks share: a share of bad rows has risen by `rise`, or more where the reference varied. */
export function shareRise(view: View, key: string, rise: number, counted: Counted, referenceExtra = 0): Measured {
  const { baseline: reference } = view.track;
  const [count, rows] = counted(view.profile);
  const [, referenceRows] = ofReference(reference, key, () => counted(reference.whole));
  const usualIn = (window: Window): number =>
    referenceRows > 0 ? Math.min(1, usualShare(reference, key, counted, window) + referenceExtra / referenceRows) : 0;
  const baseline = usualIn(view);
  const allowed = widened(view, key, rise, (window) => {
    const [bad, of] = counted(window.profile);
    return bad / of - usualIn(window);
  });
  const surprise = referenceRows > 0 ? shareSurprise(count, rows, baseline * referenceRows, referenceRows) : 0;
  // However much the reference varied, a column that goes wholly bad is caught, unless that is its habit.
  const most = isOftenWhollyBad(reference, key, counted) ? 1 : 0.9 * (1 - baseline);
  return {
    value: count / rows,
    baseline,
    surprise: Math.abs(surprise),
    rule: {
      above: baseline + Math.max(rise, Math.min(allowed, most)),
      evidence: Math.max(0, surprise) / Math.sqrt(lumpiness(view.track)) / EVIDENCE,
    },
  };
}

/** A feature with one value a day often has a value that the reference lacks, by chance. */
export const unlessDayLevel = ({ track }: View, index: number, measured: Measured): Measured =>
  isDayLevel(track.baseline, index) ? { ...measured, rule: { ...measured.rule, evidence: 0 } } : measured;
