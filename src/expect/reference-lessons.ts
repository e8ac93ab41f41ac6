import { quantile } from 'simple-statistics';
import { cycleOf, recentLessons, recentLevel } from './centre.js';
import { type Lesson, lengthOf, pastOf } from './lesson.js';

// Up to this share of a reference's days can be broken. More often than that is a habit, as between campaigns.
const MOST_BROKEN = 0.3;
const NORMAL_QUANTILE = 1.036;

/** Fills in each lesson of a reference from all the others, since its first days have no past of their own. */
export function fitReference(lessons: Lesson[], findsCycles: boolean): void {
  const newestFirst = lessons.toReversed();
  // The second pass takes the level without the weekdays that the first has found.
  for (let pass = 0; pass < 2; pass++) {
    const levels = lessons.map(
      (lesson) => recentLevel(pastOf(lessons, lesson, 0, recentLessons(lengthOf(lesson))), lesson).level,
    );
    lessons.forEach((lesson, index) => {
      lesson.departure = lesson.level - (levels[index] as number);
    });
    const cycles = lessons.map((lesson) => (findsCycles ? cycleOf(newestFirst, lesson) : lesson.cycle));
    lessons.forEach((lesson, index) => {
      lesson.cycle = cycles[index] as number;
      lesson.stray = lesson.departure - lesson.cycle;
    });
  }
}

/** How far a reference's ordinary days stray, whatever its broken ones did. */
export const ordinarySpread = (lessons: Lesson[]): number =>
  quantile(
    lessons.map(({ stray }) => Math.abs(stray)),
    1 - MOST_BROKEN,
  ) / NORMAL_QUANTILE;
