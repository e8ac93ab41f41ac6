import { middle } from '../stats/middle.js';
import { type Days, type Lesson, lengthOf } from './lesson.js';

const LEVEL = { days: 28, spans: 4, lessons: 6 };
const LIKE_WEEKDAYS = 10;
const LIKE_DATES = 3;
/** How many lessons the recent level and the calendar need: three months of days, or a dozen longer spans. */
export const recentLessons = (length: number): number => (length < 7 ? 93 : 25);

// Of a normal: its standard deviation over its median deviation, and the same for a median's error over a mean's.
const [MAD_TO_SD, MEDIAN_ERROR] = [1.4826, 1.2533];

/** How many of the lessons, which are nearest first, make the recent level. */
function recentCount(past: Lesson[], span: Days): number {
  const [nearest, reach] = [(past[0] as Lesson).to, Math.max(LEVEL.days, LEVEL.spans * lengthOf(span))];
  let count = Math.min(LEVEL.lessons, past.length);
  while (count < past.length && Math.abs((past[count] as Lesson).to - nearest) < reach) count++;
  return count;
}

function middleOf(past: Lesson[], from: number, to: number): { level: number; day: number } {
  const levels: number[] = [];
  let days = 0;
  for (let index = from; index < to; index++) {
    const lesson = past[index] as Lesson;
    levels.push(lesson.level - lesson.cycle);
    days += lesson.to;
  }
  return { level: middle(levels), day: days / levels.length };
}

/** The lesser of two slopes in a row, and none if they disagree: a step or a storm is then no trend. */
function trend(past: Lesson[], count: number): number {
  // An odd count, so that the median of a block with a step in it lies on one side of the step.
  const block = ((count >> 1) - 1) | 1;
  if (block < 3 || past.length < 3 * block) return 0;
  const [last, second, first] = [0, 1, 2].map((place) => middleOf(past, place * block, (place + 1) * block));
  if (!last || !second || !first) return 0;
  const [late, early] = [
    (last.level - second.level) / (last.day - second.day),
    (second.level - first.level) / (second.day - first.day),
  ];
  return late * early > 0 ? Math.sign(late) * Math.min(Math.abs(late), Math.abs(early)) : 0;
}

export interface Level {
  level: number;
  /** What its own error multiplies the variance of a span's distance from it by. */
  inflation: number;
}

/** The median of the last few weeks, carried along its trend. `past` is nearest first. */
export function recentLevel(past: Lesson[], span: Days): Level {
  if (past.length === 0) return { level: 0, inflation: 1 };
  const count = recentCount(past, span);
  const { level, day } = middleOf(past, 0, count);
  const nearest = (past[0] as Lesson).to;
  const covered = Math.abs(nearest - (past[count - 1] as Lesson).to) + lengthOf(span);
  // Through a long incident nothing is learned, and a trend that ran on would become the only thing expected.
  const ahead = Math.min(span.to, nearest + covered) - day;
  const spans = Math.min(count, covered / lengthOf(span));
  return { level: level + trend(past, count) * ahead, inflation: 1 + MEDIAN_ERROR ** 2 / spans };
}

const deviation = (values: number[], centre: number): number =>
  MAD_TO_SD * middle(values.map((value) => Math.abs(value - centre)));

/** How far the same weekday has lain from the recent level, as far as that stands out from its noise. */
function weekdayEffect(past: Lesson[], day: number): number {
  const alike: number[] = [];
  for (let index = 0; index < past.length && alike.length < LIKE_WEEKDAYS; index++) {
    const lesson = past[index] as Lesson;
    if ((day - lesson.to) % 7 === 0) alike.push(lesson.departure);
  }
  if (alike.length < 2) return 0;
  const effect = middle(alike);
  const noise = (MEDIAN_ERROR * deviation(alike, effect)) ** 2 / (alike.length - 1);
  return effect === 0 ? 0 : effect * Math.max(0, 1 - (2 * noise) / effect ** 2);
}

/** What is left on a day of the month, such as a billing day, that stood far out every time. */
function dateEffect(past: Lesson[], date: number): number {
  const alike: Lesson[] = [];
  for (let index = 0; index < past.length && alike.length < LIKE_DATES; index++)
    if ((past[index] as Lesson).date === date) alike.push(past[index] as Lesson);
  const side = Math.sign(alike[0]?.departure ?? 0);
  const least = Math.min(...alike.map(({ departure }) => side * departure));
  if (alike.length < 2 || !(least > 4 * Math.sqrt((alike[0] as Lesson).samplingVariance))) return 0;
  const rests = alike.map(({ departure, to }) => departure - weekdayEffect(past, to));
  const ordinary = past.slice(0, LEVEL.days).map(({ departure, cycle }) => departure - cycle);
  return Math.min(...rests.map((rest) => side * rest)) > 4 * deviation(ordinary, 0) ? middle(rests) : 0;
}

/** What the calendar adds to the recent level. A span of whole weeks has every weekday. */
export function cycleOf(past: Lesson[], span: Days): number {
  if (lengthOf(span) >= 7) return 0;
  return weekdayEffect(past, span.to) + dateEffect(past, span.date);
}
