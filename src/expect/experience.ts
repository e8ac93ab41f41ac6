import { total } from '../stats/arrays.js';
import { recentLevel } from './centre.js';
import { ALWAYS, type Days, type Lesson, lengthOf, lessonsApart } from './lesson.js';
import { type Straying, strayingOf } from './spread.js';

// A change that is still building up must not be taken for the way that days stray.
const SETTLING_DAYS = 4;
const EBBING_DAYS = 21;

export type Range = [low: number, high: number];

/** What a measure's whole history shows. It changes slowly, so it is worked out once a week. */
export interface Experience {
  /** From the recent level of their time. */
  suddenStrays: Straying;
  /** The mean of the conditions that the model is known to handle, and the strays from that. */
  knownLevel: number;
  knownStrays: Straying;
  knownRange: Range;
  referenceRange: Range;
  /** The extremes of all that it was taught. */
  highest: number;
  lowest: number;
}

const ownLevel = ({ level, cycle }: Lesson): number => level - cycle;

const meanLevel = (lessons: Lesson[]): number => total(lessons.map(ownLevel)) / lessons.length || 0;

/** The reference as a whole, at 0, is always part of it. */
const rangeOf = (lessons: Lesson[]): Range => {
  const levels = lessons.map(ownLevel);
  return [Math.min(0, ...levels), Math.max(0, ...levels)];
};

/** From the start of each run of breaches until it has ebbed. Its milder days are no more ordinary than the rest. */
function joined(incidents: Days[]): Range[] {
  const episodes: Range[] = [];
  for (const { from, to } of incidents) {
    const last = episodes.at(-1);
    if (last && from <= last[1]) [last[0], last[1]] = [Math.min(from, last[0]), to + EBBING_DAYS];
    else episodes.push([from, to + EBBING_DAYS]);
  }
  return episodes;
}

/** Until a measure has come back across its value in the reference, its latest spans may be a decay, and widen nothing. */
function withoutOpenExcursion(past: Lesson[]): Lesson[] {
  const side = Math.sign(past[0] ? ownLevel(past[0]) : 0);
  const end = past.findIndex((lesson) => lesson.teachesFrom === ALWAYS || Math.sign(ownLevel(lesson)) !== side);
  return end < 0 ? [] : past.slice(end);
}

/** `past` is newest first. */
export function experienceOf(past: Lesson[], span: Days, incidents: Days[], anchored: boolean): Experience {
  const overlap = lengthOf(span) / lessonsApart(lengthOf(span));
  const episodes = joined(incidents);
  const isOrdinary = ({ stray, teachesFrom, from, to }: Lesson): boolean =>
    !Number.isNaN(stray) &&
    (teachesFrom === ALWAYS ||
      (to <= span.to - SETTLING_DAYS && !episodes.some(([first, last]) => to >= first && from <= last)));
  const known = past.filter(({ knownFrom }) => knownFrom <= span.to);
  const settled = anchored ? withoutOpenExcursion(past) : past;
  const ordinary = settled.filter(isOrdinary);
  const knownOrdinary = ordinary.filter(({ knownFrom }) => knownFrom <= span.to);
  const centre = meanLevel(knownOrdinary);
  const [sudden, slow] = [ordinary.map(({ stray }) => stray), knownOrdinary.map((lesson) => ownLevel(lesson) - centre)];
  return {
    suddenStrays: strayingOf(ordinary, sudden, overlap, recentLevel(past, span).inflation),
    knownLevel: meanLevel(known.filter(isOrdinary)),
    knownStrays: strayingOf(knownOrdinary, slow, overlap),
    knownRange: rangeOf(known),
    referenceRange: rangeOf(known.filter(({ knownFrom }) => knownFrom === ALWAYS)),
    lowest: Math.min(...past.map(({ level }) => level)),
    highest: Math.max(...past.map(({ level }) => level)),
  };
}
