import { addDays, contains, type Day, daysBetween, type Span, spanLength, trailing } from '../days/days.js';
import { type Expectation, expectLevel } from '../expect/expect.js';
import { daysOf, isLessonDay, type Lesson, NEVER, newLesson } from '../expect/lesson.js';
import { fitReference, siftReference } from '../expect/reference-lessons.js';
import { Series } from '../expect/series.js';
import type { Check, Observation, View } from '../measures/check.js';
import type { Track } from '../measures/timeline.js';
import { cached, memo } from '../plumbing/memo.js';
import { builtInLimit, isPast, type Judgement } from './built-in-limit.js';
import { DayLevels, usable, type Watched } from './day-levels.js';
import { type Sighting, sightingOf } from './levels.js';
import { lineageOf, referenceOf } from './lineage.js';
import { memoryDays, spanLengths } from './spans.js';
import { isQuality, Teaching } from './teaching.js';
import { occasionIn, viewOf } from './view.js';

// With fewer of its days measurable by themselves, a signal is judged on whole spans.
const MOSTLY = 0.7;

interface Taken {
  span: Span;
  sighting: Sighting;
  lesson: Lesson;
}

/** All that one signal has done. It learns a day at a time, as later spans are judged. */
class SignalHistory {
  private readonly teaching: Teaching;
  /** By length, from one day up. */
  private readonly series: Series[];
  private readonly dayLevels: DayLevels;
  private byDays = false;
  /** The days after the reference that have rows, and how many of them have been learned. */
  private readonly days: Day[];
  private learned = 0;
  private readonly brokenInReference = new Map<Day, Judgement>();
  /** The latest judgement of each length, which is its next lesson's too. */
  private readonly latest = new Map<Series, Judgement & { to: Day; samplingVariance: number }>();

  /** `judged` is the check that asks. It may borrow the history of the watched one, and then takes whole spans. */
  constructor(
    private readonly watched: Watched,
    private readonly judged: Check,
  ) {
    const { timeline, lineage, check } = watched;
    const { span, ownSource } = lineage.baseline;
    const isOwn = judged === check;
    // Labels that are missing on one day are missing from the span, which is no storm to be looked past.
    const isLabelFeed = check.layer === 1 && check.needsMatureLabels;
    const lengths = new Set([...(isOwn && !isLabelFeed ? [1] : []), ...spanLengths(lineage, judged.spans)]);
    this.teaching = new Teaching(watched);
    this.series = [...lengths].map(
      (length) => new Series(length, memoryDays(check), check.builtIn?.anchored === true, this.teaching.incidents),
    );
    this.dayLevels = new DayLevels(watched, this.series[0] as Series);
    const days = check.ofWholeModel ? timeline.tracks.flatMap((track) => [...track.days.keys()]) : lineage.days.keys();
    this.days = [...new Set(days)].sort().filter((day) => ownSource || !span || day > span.to);
    // A holdout has been cleaned, so it says nothing of the quality that is usual.
    if (!span || (ownSource && isQuality(watched))) return;
    for (const series of this.series) {
      this.learnReference(series, span);
      this.byDays = isOwn && !isLabelFeed && this.dayLevels.measuredShare >= MOSTLY;
    }
  }

  judge(view: View, seen: Observation): Judgement | undefined {
    const { span, track } = view;
    const isDay = span.from === span.to && this.judged === this.watched.check;
    const broken = isDay && !track.baseline.ownSource && this.brokenInReference.get(span.to);
    if (broken) return broken;
    if (isDay && !seen.exempt) this.dayLevels.observationOn(track, span.to, seen);
    // An estimate is made long before the labels whose history it borrows.
    const lag = this.judged === this.watched.check ? 0 : (track.model.labels?.delayDays ?? 0);
    this.learnThrough(addDays(span.to, -1 - lag));
    const sighting = this.byDays && !isDay ? this.dayLevels.sightView(view) : sightingOf(this.judged, seen);
    if (!sighting) return undefined;
    const series = this.series.findLast(({ length }) => length <= spanLength(span)) ?? (this.series[0] as Series);
    const judgement = this.judgeOn(series, this.judged, span, { ...sighting, seen }, lag);
    if (spanLength(span) === series.length && this.judged === this.watched.check)
      this.latest.set(series, { ...judgement, to: span.to, samplingVariance: sighting.samplingVariance });
    return judgement;
  }

  private judgeOn(series: Series, check: Check, span: Span, sighting: Sighting, lag = 0): Judgement {
    const days = daysOf(span, lag);
    this.teaching.takeLabels(days.to);
    return this.limitFor(check, span, sighting, series.expect(days, sighting.samplingVariance, sighting.cycle));
  }

  private limitFor(check: Check, span: Span, sighting: Sighting, expected: Expectation): Judgement {
    const { lineage: track, subject } = this.watched;
    return builtInLimit(check, { track, subject, length: spanLength(span) }, sighting, expected);
  }

  private sight(track: Track, span: Span): Sighting | undefined {
    if (this.byDays && span.from < span.to) return this.dayLevels.sight(track, span);
    const { timeline, check } = this.watched;
    const withoutBlocked = check.layer > 1;
    const view = viewOf(timeline, track, span, { matureThrough: span.to, withoutBlocked });
    if (occasionIn(view) || (withoutBlocked && view.days.length === 0)) return undefined;
    const seen = span.from === span.to ? this.dayLevels.observationOn(track, span.to) : usable(view, this.watched);
    return seen && sightingOf(check, seen);
  }

  private learnThrough(day: Day): void {
    const { lineage, check } = this.watched;
    for (let to = this.days[this.learned]; to !== undefined && to <= day; to = this.days[this.learned]) {
      const before = this.days[this.learned++ - 1];
      for (const series of this.series) {
        const span = trailing(to, series.length);
        const sighting = isLessonDay(to, before, series.length) && this.sight(lineage, span);
        if (!sighting) continue;
        const { level, samplingVariance } = sighting;
        const latest = this.latest.get(series);
        const isJudged = latest?.to === to && latest.level === level && latest.samplingVariance === samplingVariance;
        const lesson = newLesson(daysOf(span), sighting);
        this.teaching.take(lesson, to, isJudged ? latest : this.judgeOn(series, check, span, sighting));
        series.lessons.push(lesson);
      }
    }
  }

  private learnReference({ length, lessons }: Series, reference: Span): void {
    const { lineage, check } = this.watched;
    // A reference from another source can overlap the predictions, and is taken to have come before them.
    const overlap = lineage.baseline.ownSource ? daysBetween(this.days[0] ?? reference.to, reference.to) + 1 : 0;
    const ends = [...lineage.baseline.days.keys()]
      .sort()
      .filter((day) => contains(reference, addDays(day, 1 - length)));
    const all = ends.flatMap((to, index) => {
      const span = trailing(to, length);
      const sighting = isLessonDay(to, ends[index - 1], length) && this.sight(referenceOf(lineage), span);
      return sighting
        ? { span, sighting, lesson: newLesson(daysOf(span, 7 * Math.ceil(Math.max(0, overlap) / 7)), sighting) }
        : [];
    });
    lessons.push(...all.map(({ lesson }) => lesson));
    fitReference(lessons, length === 1 || !this.byDays);
    if (check.layer === 1) siftReference(lessons, (index, deviation) => this.isBroken(all[index] as Taken, deviation));
  }

  /** A reference can hold broken days, which must not widen what is usual. */
  private isBroken({ span, sighting, lesson }: Taken, deviation: number): boolean {
    const { check } = this.watched;
    const expected = expectLevel(lesson.level - lesson.stray, deviation);
    const judgement = this.limitFor(check, span, sighting, expected);
    const { blocks } = judgement.limit;
    // A column that strayed far and blocked nothing, as visibility does in fog, has shown what it can do.
    if (!isPast(lesson.level, judgement.limit) || (check.subject === 'column' && !blocks)) return false;
    [lesson.stray, lesson.knownFrom] = [Number.NaN, NEVER];
    if (blocks) lesson.teachesFrom = NEVER;
    if (span.from === span.to) this.brokenInReference.set(span.to, judgement);
    return true;
  }
}

const histories = memo((_lineage: Track) => new Map<string, SignalHistory>());

/** What was expected of an observation, and its built-in limit. Absent for a span that has too few ordinary days. */
export function judgeByHistory(check: Check, view: View, subject: string, seen: Observation): Judgement | undefined {
  const { timeline, track } = view;
  const lineage = lineageOf(timeline, track);
  const begin = (): SignalHistory =>
    new SignalHistory({ timeline, lineage, check: check.builtIn?.straysAs ?? check, subject }, check);
  return cached(histories(lineage), `${check.id} ${subject}`, begin).judge(view, seen);
}
