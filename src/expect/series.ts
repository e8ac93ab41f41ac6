import { cached } from '../plumbing/memo.js';
import { cycleOf, recentLessons } from './centre.js';
import { type Expectation, expect } from './expect.js';
import { type Experience, experienceOf } from './experience.js';
import { ALWAYS, type Days, type Lesson, pastOf } from './lesson.js';

/** One measure's lessons on spans of one length, oldest first. What it expects of a span uses nothing later. */
export class Series {
  readonly lessons: Lesson[] = [];
  private readonly weekly = new Map<number, Experience>();

  /** An `anchored` measure is held to the reference. `incidents` are the signal's breaches so far, on spans of any length. */
  constructor(
    readonly length: number,
    private readonly memory: number,
    private readonly anchored: boolean,
    private readonly incidents: Days[],
  ) {}

  expect(span: Days, samplingVariance: number, cycle?: number): Expectation {
    const like = { from: span.to + 1 - this.length, to: span.to, date: span.date };
    return expect(this.experienceOn(span.to), this.recent(span), like, samplingVariance, cycle);
  }

  cycleOn(day: Days): number {
    return cycleOf(this.recent(day), day);
  }

  experienceOn(day: number): Experience {
    const monday = 7 * Math.floor(day / 7);
    return cached(this.weekly, monday, () => {
      const span = { from: monday + 1 - this.length, to: monday, date: 1 };
      // All of the reference counts from the start.
      const referenceEnd = this.lessons.findLast(({ teachesFrom }) => teachesFrom === ALWAYS)?.to ?? ALWAYS;
      const afterReference = {
        ...span,
        from: Math.max(span.from, referenceEnd + 1),
        to: Math.max(monday, referenceEnd),
      };
      const past = pastOf(this.lessons, afterReference, this.memory);
      return experienceOf(
        past,
        span,
        this.incidents.filter(({ to }) => to < monday),
        this.anchored,
      );
    });
  }

  private recent(span: Days): Lesson[] {
    return pastOf(this.lessons, span, this.memory, recentLessons(this.length));
  }
}
