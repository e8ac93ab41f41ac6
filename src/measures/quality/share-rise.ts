import { weekday } from '../../days/days.js';
import { at, total, zeros } from '../../stats/arrays.js';
import { shareSurprise } from '../../stats/share-surprise.js';
import type { Measured, View } from '../check.js';
import type { Compared } from '../columns.js';
import { mayBeNewByChance } from '../day-level.js';
import { lumpiness } from '../lumpiness.js';
import { type Summed, weekdayMeans } from '../mean-change.js';
import type { Baseline } from '../timeline.js';
import { ofReference, type Window, widened } from '../variation.js';

// Quality checks run on every column every day, so they ask for far more evidence than one test would.
const EVIDENCE = 6;
const FEWEST_HABIT_DAYS = 5;

/** The share of bad rows that the reference had on the same weekdays. Some columns are empty every weekend. */
function usualShare(reference: Baseline, key: string, counted: Summed, { days, profile }: Window): number {
  const shares = ofReference(reference, `weekdays ${key}`, () => weekdayMeans(reference, counted, true));
  return total(days.map(([day, { rows }]) => (rows / profile.rows) * at(shares, weekday(day))));
}

/** For each weekday, whether a wholly bad day is usual: on every such weekday, or often, as between campaigns. */
function badHabits(reference: Baseline, counted: Summed): boolean[] {
  const days = [...reference.days].map(([day, profile]) => {
    const { sum: bad, rows } = counted(profile);
    return { weekday: weekday(day), isBad: rows > 0 && bad === rows };
  });
  const always = zeros(7).map((_, index) => {
    const alike = days.filter((day) => day.weekday === index);
    return alike.length > 1 && alike.every(({ isBad }) => isBad);
  });
  const others = days.filter((day) => !always[day.weekday]);
  const isOften = others.filter(({ isBad }) => isBad).length >= Math.max(FEWEST_HABIT_DAYS, others.length / 3);
  return always.map((isAlways) => isAlways || isOften);
}

/**
 * The rule that most quality checks share: a share of bad rows has risen by `rise`, or more where the reference varied.
 * `counted` gives the bad rows, out of the rows that could be.
 */
export function shareRise(view: View, key: string, rise: number, counted: Summed, referenceExtra = 0): Measured {
  const { baseline: reference } = view.track;
  const { sum: count, rows } = counted(view.profile);
  const { sum: referenceCount, rows: referenceRows } = ofReference(reference, key, () => counted(reference.whole));
  const usualIn = (window: Window): number =>
    referenceRows > 0 ? Math.min(1, usualShare(reference, key, counted, window) + referenceExtra / referenceRows) : 0;
  const baseline = usualIn(view);
  const allowed = widened(view, key, rise, (window) => {
    const { sum: bad, rows: of } = counted(window.profile);
    return bad / of - usualIn(window);
  });
  const surpriseFrom = (bad: number): number =>
    referenceRows > 0 ? shareSurprise(count, rows, bad, referenceRows) : 0;
  const surprise = surpriseFrom(baseline * referenceRows);
  // However much the reference varied, a column that goes wholly bad is caught, unless that is its habit.
  const habits = ofReference(reference, `habits ${key}`, () => badHabits(reference, counted));
  const most = view.days.every(([day]) => habits[weekday(day)]) ? 1 : 0.9 * (1 - baseline);
  return {
    value: count / rows,
    baseline,
    // A user's limit holds on every weekday.
    surprise: Math.max(Math.abs(surprise), Math.abs(surpriseFrom(referenceCount + referenceExtra))),
    rule: {
      above: baseline + Math.max(rise, Math.min(allowed, most)),
      evidence: Math.max(0, surprise) / Math.sqrt(lumpiness(view.track)) / EVIDENCE,
    },
  };
}

/** For shares of values that the reference lacks. */
export const unlessByChance = ({ track }: View, compared: Compared, measured: Measured): Measured =>
  mayBeNewByChance(track.baseline, compared) ? { ...measured, rule: { ...measured.rule, evidence: 0 } } : measured;
