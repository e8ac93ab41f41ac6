import { at } from '../stats/arrays.js';
import { cycleOf, recentLessons, recentLevel } from './centre.js';
import { type Lesson, lengthOf, pastOf } from './lesson.js';
import { TAIL } from './spread.js';

// Up to this share of a reference's days can be broken. More often than that is a habit, as between campaigns.
const MOST_BROKEN = 0.3;
const NORMAL_QUANTILE = 1.036;

/** Fills in each lesson of a reference from the others, since its first days have no past of their own. */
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

/**
 * Offers a reference's furthest lessons to `setsAside`, nearest first, each with the spread of those that were kept
 * before it. A long tail is then kept whole, and days that stand apart from all the rest are not.
 */
export function siftReference(lessons: Lesson[], setsAside: (index: number, deviation: number) => boolean): void {
  const distances = lessons.map(({ stray }) => Math.abs(stray));
  const order = [...lessons.keys()].sort((a, b) => at(distances, a) - at(distances, b));
  const sound = Math.ceil((1 - MOST_BROKEN) * lessons.length);
  let furthest = at(distances, at(order, sound - 1));
  const body = furthest / NORMAL_QUANTILE;
  for (const index of order.slice(sound)) {
    const sampling = Math.sqrt((lessons[index] as Lesson).samplingVariance);
    if (!setsAside(index, Math.max(sampling, body, furthest / TAIL.deviations))) furthest = at(distances, index);
  }
}
