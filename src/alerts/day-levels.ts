import { CHECKS } from '../config/catalog.js';
import { type Day, eachDay, type Span, spanLength } from '../days/days.js';
import { daysOf } from '../expect/lesson.js';
import type { Series } from '../expect/series.js';
import type { Check, Observation, View } from '../measures/check.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { cached } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { middleMean } from '../stats/middle.js';
import { isBatchBlocked } from './evaluate.js';
import { place, type Sighting } from './levels.js';
import { referenceOf } from './lineage.js';
import { observe } from './observe.js';
import { viewOf } from './view.js';

// A storm lasts a day or three. A change that matters holds for the middle half of a span's days.
const TRIMMED = 0.25;
// The variance of the mean of a middle half, over that of the mean of all.
const TRIMMING_COST = 1.2;

/** One check and subject, over the versions that share a reference. */
export interface Watched {
  timeline: Timeline;
  lineage: Track;
  check: Check;
  subject: string;
}

/** One day, less what the calendar gave it. Its variance includes how far days stray. */
interface DayLevel {
  day: Day;
  seen: Observation;
  level: number;
  cycle: number;
  variance: number;
}

/** An observation that says something of what is usual. */
export function usable(view: View, { check, subject }: Watched): Observation | undefined {
  const seen = observe(view, check, subject);
  return 'status' in seen || seen.broken || seen.exempt || !Number.isFinite(seen.value) ? undefined : seen;
}

/** A signal's single days. A span that is judged by them stays comparable through a storm, a holiday or a new version. */
export class DayLevels {
  private readonly observations = new Map<DayProfile | Day, Observation | undefined>();
  private readonly levels = new Map<Observation, DayLevel>();
  private readonly trimmed: number;
  private reference?: { level: number; measured: number; perDay: number };

  constructor(
    private readonly watched: Watched,
    private readonly daily: Series,
  ) {
    this.trimmed = CHECKS[watched.check.id].layer === 1 ? 0 : TRIMMED;
  }

  /** `measured` spares measuring the day again. */
  observationOn(track: Track, day: Day, measured?: Observation): Observation | undefined {
    const { timeline, check } = this.watched;
    const key = (!check.ofWholeModel && track.days.get(day)) || day;
    if (measured) this.observations.set(key, measured);
    const view = (): View => viewOf(timeline, track, { from: day, to: day }, { matureThrough: day });
    return cached(this.observations, key, () => usable(view(), this.watched));
  }

  /** The share of the reference's days that could be measured by themselves. */
  get measuredShare(): number {
    return this.inReference().measured;
  }

  /** The span's days, without those that were planned or blocked. */
  sight(track: Track, span: Span): Sighting | undefined {
    return this.combine(this.ordinary(track, span), span);
  }

  /** A new version carries on from the days of the one that it replaced, unless its own are clearly better. */
  sightView({ track, span, days }: View): Sighting | undefined {
    const { timeline, lineage, check } = this.watched;
    const own = this.levelsOn(track, check.ofWholeModel ? eachDay(span) : days.map(([day]) => day));
    const [first] = own;
    if (!first || timeline.tracks.length === 1) return this.combine(own, span);
    const before = this.ordinary(lineage, span).filter(({ day }) => day < first.day && !track.days.has(day));
    const distance = (levels: DayLevel[]): number => Math.abs(this.middleOf(levels) - this.inReference().level);
    const error = Math.sqrt(total(own.map(({ variance }) => variance))) / own.length;
    return this.combine(distance(before) - distance(own) > 3 * error ? own : [...before, ...own], span);
  }

  private ordinary(track: Track, span: Span): DayLevel[] {
    const { timeline, check } = this.watched;
    const isSound = (day: Day): boolean => !isBatchBlocked(timeline, track.parent ?? track, day);
    return this.levelsOn(track, check.layer === 1 ? eachDay(span) : eachDay(span).filter(isSound));
  }

  private levelsOn(track: Track, days: Day[]): DayLevel[] {
    const levels: DayLevel[] = [];
    for (const day of days) {
      const seen = this.watched.timeline.calendar(day) ? undefined : this.observationOn(track, day);
      if (seen) levels.push(cached(this.levels, seen, () => this.levelOf(day, seen)));
    }
    return levels;
  }

  private levelOf(day: Day, seen: Observation): DayLevel {
    const days = daysOf({ from: day, to: day });
    const [cycle, { excess }] = [this.daily.cycleOn(days), this.daily.experienceOn(days.to).suddenStrays];
    return {
      day,
      seen,
      level: place(this.watched.check, seen).level - cycle,
      cycle,
      variance: seen.samplingVariance + excess,
    };
  }

  private middleOf(levels: DayLevel[]): number {
    return middleMean(
      levels.map(({ level }) => level),
      this.trimmed,
    );
  }

  /** How the reference's days compare with it as a whole. A day's AUC, say, is not the quarter's. */
  private inReference(): NonNullable<DayLevels['reference']> {
    if (this.reference) return this.reference;
    const { lineage, check } = this.watched;
    const { days, span } = lineage.baseline;
    const levels = span ? this.ordinary(referenceOf(lineage), span) : [];
    const level = levels.length > 0 && !check.ofWholeModel ? this.middleOf(levels) : 0;
    this.reference = {
      level,
      measured: levels.length / days.size,
      perDay: span ? levels.length / spanLength(span) : 1,
    };
    return this.reference;
  }

  private combine(levels: DayLevel[], span: Span): Sighting | undefined {
    const { level: usual, perDay } = this.inReference();
    const [last, count] = [levels.at(-1), levels.length];
    if (!last || count < (perDay * spanLength(span)) / 2) return undefined;
    const cycle = total(levels.map((day) => day.cycle)) / count;
    // The skew of a mean falls with the root of its count.
    const faded = total(levels.map(({ seen }) => seen.tailAllowance ?? 0)) * (1 - 1 / Math.sqrt(count));
    const samplingVariance = (TRIMMING_COST * (total(levels.map(({ variance }) => variance)) - faded)) / count ** 2;
    const shared =
      1 - total(levels.map(({ seen }) => seen.samplingVariance)) / total(levels.map(({ variance }) => variance)) || 0;
    return { shared, seen: last.seen, level: this.middleOf(levels) - usual + cycle, cycle, samplingVariance };
  }
}
