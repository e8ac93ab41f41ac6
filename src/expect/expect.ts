import { cycleOf, recentLevel } from './centre.js';
import type { Experience, Range } from './experience.js';
import type { Days, Lesson } from './lesson.js';
import { type Spread, spreadOf } from './spread.js';

export interface Usual {
  centre: number;
  spread: Spread;
}

/** What one measure usually does on one span. All of it is on the measure's scale, counted from the reference. */
export interface Expectation {
  /** From the last few weeks, with their trend. */
  recent: Usual;
  /** From all conditions that the model is known to handle. */
  known: Usual;
  /** The calendar's part of both centres. */
  cycle: number;
  /** The lowest and highest levels of the reference, and of those conditions, on this day of the calendar. */
  referenceRange: Range;
  knownRange: Range;
  lessons: number;
  highest: number;
  lowest: number;
}

/**
 * The one place where what is usual is decided. `past` is the latest lessons, nearest first. `cycle` is given for a span
 * whose days each have their own.
 */
export function expect(
  experience: Experience,
  past: Lesson[],
  span: Days,
  samplingVariance: number,
  cycle = cycleOf(past, span),
): Expectation {
  const { suddenStrays, knownLevel, knownStrays, knownRange, referenceRange, highest, lowest } = experience;
  const { level, inflation } = recentLevel(past, span);
  return {
    recent: { centre: level + cycle, spread: spreadOf(suddenStrays, samplingVariance, inflation) },
    known: { centre: knownLevel + cycle, spread: spreadOf(knownStrays, samplingVariance) },
    cycle,
    referenceRange: [referenceRange[0] + cycle, referenceRange[1] + cycle],
    knownRange: [knownRange[0] + cycle, knownRange[1] + cycle],
    lessons: past.length,
    highest,
    lowest,
  };
}

/** For a measure that is only compared with one level. */
export function expectLevel(centre: number, deviation: number): Expectation {
  const usual = { centre, spread: { usual: deviation, tail: deviation, shared: 0 } };
  const [lessons, highest] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  return {
    recent: usual,
    known: usual,
    cycle: 0,
    referenceRange: [0, 0],
    knownRange: [0, 0],
    lessons,
    highest,
    lowest: -highest,
  };
}
