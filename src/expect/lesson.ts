import { addDays, type Day, daysBetween, type Span } from '../days/days.js';

/** Both ends are included, and counted in days from a Monday. */
export interface Days {
  from: number;
  to: number;
  /** The day of the month on which it ends, with 0 for the last. */
  date: number;
}

/** One earlier span of a measure. Levels are on the measure's scale, counted from its value in the reference. */
export interface Lesson extends Days {
  level: number;
  samplingVariance: number;
  /** The part of the level that was not the recent level: the calendar's, and the span's own. */
  departure: number;
  /** The calendar's part. */
  cycle: number;
  /** The span's own part. NaN where it should not widen what is usual. */
  stray: number;
  /** The first day on which it teaches. */
  teachesFrom: number;
  /** The first day on which it is a condition that the model is known to handle. */
  knownFrom: number;
}

export const lengthOf = ({ from, to }: Days): number => to - from + 1;

export const [ALWAYS, NEVER] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];

const A_MONDAY: Day = '2000-01-03';

export function daysOf({ from, to }: Span, earlierBy = 0): Days {
  const date = addDays(to, 1).endsWith('-01') ? 0 : Number(to.slice(-2));
  return { from: daysBetween(A_MONDAY, from) - earlierBy, to: daysBetween(A_MONDAY, to) - earlierBy, date };
}

/** It is like a span of the reference until it is told otherwise. */
export function newLesson(
  { from, to, date }: Days,
  { level, samplingVariance, cycle = 0 }: Pick<Lesson, 'level' | 'samplingVariance'> & { cycle?: number },
): Lesson {
  return {
    from,
    to,
    date,
    level,
    samplingVariance,
    departure: 0,
    cycle,
    stray: 0,
    teachesFrom: ALWAYS,
    knownFrom: ALWAYS,
  };
}

/** Long spans overlap so much that one in a few days says all that they have to. */
export const lessonsApart = (length: number): number => Math.ceil(length / 4);

/** It goes by the calendar, so that it does not depend on where a history was begun. */
export function isLessonDay(day: Day, dayWithRowsBefore: Day | undefined, length: number): boolean {
  const turn = (one: Day): number => Math.floor(daysBetween(A_MONDAY, one) / lessonsApart(length));
  return dayWithRowsBefore === undefined || turn(day) > turn(dayWithRowsBefore);
}

/**
 * Up to `most` lessons that a span can draw on, nearest first: those of the reference, and those within `memory` days.
 * A span in the first half of the reference has too little past, and draws on what came after it instead.
 */
export function pastOf(lessons: Lesson[], span: Days, memory: number, most = Number.POSITIVE_INFINITY): Lesson[] {
  const [earlier, later]: [Lesson[], Lesson[]] = [[], []];
  for (let index = lessons.length - 1; index >= 0 && earlier.length < most; index--) {
    const lesson = lessons[index] as Lesson;
    if (lesson.teachesFrom > span.to) continue;
    if (lesson.from > span.to) later.push(lesson);
    else if (lesson.to >= span.from) continue;
    else if (lesson.to > span.to - memory || lesson.teachesFrom === ALWAYS) earlier.push(lesson);
  }
  return later.length > earlier.length ? later.reverse().slice(0, most) : earlier;
}
