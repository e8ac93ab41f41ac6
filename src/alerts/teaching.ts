import { addDays, contains, type Day, weekday } from '../days/days.js';
import { ALWAYS, type Days, daysOf, type Lesson, NEVER } from '../expect/lesson.js';
import type { BuiltIn } from '../measures/check.js';
import { isPast, type Judgement } from './built-in-limit.js';
import type { Watched } from './day-levels.js';
import { performedWell } from './performed-well.js';

// A change that alerted is a known condition only if it lasts this long. One that ends sooner alerts the next time too.
const PROBATION_DAYS = 56;

/** Checks of data quality follow their own recent days, and owe nothing to labels, so that a gate needs none. */
export const isQuality = ({ check }: Watched): boolean => check.layer === 1 && !check.builtIn?.anchored;

/**
 * Decides what each span teaches. One in breach teaches nothing until a person or its labels vouch for it. A breach of
 * data quality that blocks nothing, such as a new level of volume, becomes usual by lasting.
 */
export class Teaching {
  /** The spans that have breached. */
  readonly incidents: Days[] = [];
  /** Lessons that wait for their labels, oldest first. */
  private readonly waiting: { lesson: Lesson; week: Day; on: number; becomesKnown: boolean }[] = [];

  constructor(private readonly watched: Watched) {}

  take(lesson: Lesson, day: Day, { expected, limit }: Judgement): void {
    const { watched, incidents } = this;
    const { anchored } = watched.check.builtIn as BuiltIn;
    const [isBreach, isAccepted] = [isPast(lesson.level, limit), !anchored && this.isAccepted(day)];
    if (isBreach && !isAccepted) incidents.push(lesson);
    const stray = lesson.level - expected.recent.centre;
    lesson.cycle = expected.cycle;
    lesson.departure = stray + expected.cycle;
    lesson.stray = isBreach || limit.isSudden ? Number.NaN : stray;
    lesson.teachesFrom = !isBreach || isAccepted || (isQuality(watched) && !limit.blocks) ? lesson.to : NEVER;
    lesson.knownFrom = anchored || (isAccepted && !isQuality(watched)) ? lesson.to : NEVER;

    const { labels } = watched.timeline.model;
    if (!labels || anchored || isAccepted || isQuality(watched)) return;
    // A week that has only just begun to show harm must not vouch for it.
    const week = addDays(day, 6 - weekday(day) + (weekday(day) > 3 ? 7 : 0));
    const becomesKnown = limit.against === 'known' || lesson.to > (incidents.at(-1)?.to ?? ALWAYS) + PROBATION_DAYS;
    this.waiting.push({ lesson, week, on: daysOf({ from: week, to: week }).to + labels.delayDays + 1, becomesKnown });
  }

  /** Takes in what the labels had shown by a day. */
  takeLabels(through: number): void {
    const { timeline, lineage } = this.watched;
    for (let first = this.waiting[0]; first && first.on <= through; first = this.waiting[0]) {
      this.waiting.shift();
      const { lesson, week, on, becomesKnown } = first;
      if (!performedWell(timeline, lineage.parent ?? lineage, week)) continue;
      lesson.teachesFrom = Math.min(lesson.teachesFrom, on);
      if (becomesKnown) lesson.knownFrom = on;
    }
  }

  private isAccepted(day: Day): boolean {
    const { timeline, check, subject } = this.watched;
    return timeline.accepted.some(
      (period) =>
        (period.check === check.id ? period.subject === subject : period.check === check.builtIn?.explainedBy?.id) &&
        contains({ from: period.from, to: period.to ?? day }, day),
    );
  }
}
