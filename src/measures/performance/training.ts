import { addDays, type Day, daysBetween, eachDay, later, type Span, trailing, windowOf } from '../../days/days.js';
import type { Estimator } from '../../estimate/task.js';
import { cached, memo } from '../../plumbing/memo.js';
import { type DayProfile, mergeProfiles } from '../../profile/profile.js';
import { total } from '../../stats/arrays.js';
import { type Forecast, forecast } from '../../stats/forecast.js';
import type { View, Window } from '../check.js';
import type { Track } from '../timeline.js';
import { gapIn } from './gap.js';
import { isWellLabelled, type Standing } from './standing.js';

// A long memory makes a steady fit. What changes faster is left to the forecast of the gap.
const HALF_LIFE_DAYS = 180;
const REMEMBERED_DAYS = 119;
// Refitting is the costly part. Between refits, the forecast of the gap carries what the newest labels show.
const REFIT_DAYS = 14;
const A_SUNDAY: Day = '2000-01-02';

/** How far back from the last mature day an estimate looks. */
export const MEMORY_DAYS = REMEMBERED_DAYS + REFIT_DAYS;

/** The last day whose labels were mature when the span ended. */
export const matureAtEnd = ({ track, span }: View): Day => addDays(span.to, -(track.model.labels?.delayDays ?? 0));

export const hasUsableLabels = (view: View, day: Day, profile: DayProfile): boolean =>
  isWellLabelled(profile) && !view.timeline.feedEndsEarly.has(day);

/** Matured days after the reference, without those whose batch was blocked. */
function maturedDays(view: View, span: Span): Window['days'] {
  const { days, baseline } = view.track;
  const from = baseline.span && !baseline.ownSource ? later(span.from, addDays(baseline.span.to, 1)) : span.from;
  return eachDay({ from, to: span.to }).flatMap((day): Window['days'] => {
    const profile = days.get(day);
    return profile && hasUsableLabels(view, day, profile) && !view.isBlocked(day) ? [[day, profile]] : [];
  });
}

const weekNumber = (day: Day): number => daysBetween(A_SUNDAY, day) / 7;

interface Week extends Window {
  time: number;
  inReference: boolean;
}

interface Fit {
  through: Day;
  estimator: Estimator;
  /** How much a day counted. */
  weight(day: Day, inReference: boolean): number;
}

const learning = memo((_track: Track): { fit?: Fit; weeks: Map<string, Week> } => ({ weeks: new Map() }));

const referenceDays = ({ baseline }: Track): Window['days'] =>
  [...baseline.days].filter(([, profile]) => isWellLabelled(profile));

function fitThrough(view: View, standing: Standing, through: Day): Fit {
  const matured = maturedDays(view, trailing(through, REMEMBERED_DAYS));
  const decay = (day: Day): number => 0.5 ** (daysBetween(day, through) / HALF_LIFE_DAYS);
  const [first] = matured;
  // The reference counts as if it had ended just before the oldest day remembered, and as one half-life of rows at most.
  const rowsPerDay = first && total(matured.map(([, { rows }]) => rows)) / (daysBetween(first[0], through) + 1);
  const referenceWeight =
    first && rowsPerDay ? decay(first[0]) * Math.min(1, (HALF_LIFE_DAYS * rowsPerDay) / standing.frozen.rows) : 1;
  const weight = (day: Day, inReference: boolean): number =>
    inReference ? referenceWeight : day <= through ? decay(day) : 0;
  const training = [
    ...standing.days.map((profile) => ({ profile, weight: referenceWeight })),
    ...matured.map(([day, profile]) => ({ profile, weight: decay(day) })),
  ];
  return { through, weight, estimator: standing.frozen.refit(training) };
}

function byWeek(track: Track, days: Window['days'], inReference: boolean): Week[] {
  const grouped = new Map<Day, Window['days']>();
  for (const entry of days) cached(grouped, windowOf(entry[0], 'week').to, () => []).push(entry);
  const { weeks } = learning(track);
  return [...grouped].map(([end, week]) => {
    const key = `${inReference} ${end}`;
    const known = weeks.get(key);
    if (known?.days.length === week.length && known.days.every(([day], place) => day === week[place]?.[0]))
      return known;
    const profile = mergeProfiles(
      track.baseline.layout,
      week.map(([, day]) => day),
    );
    const fresh = { days: week, profile, time: weekNumber(end), inReference };
    weeks.set(key, fresh);
    return fresh;
  });
}

const referenceWeeks = memo((track: Track): Week[] =>
  track.baseline.span && !track.baseline.ownSource ? byWeek(track, referenceDays(track), true) : [],
);

/**
 * What had been learned from labels when a span ended: an estimator refitted on them, and for each metric a forecast
 * of how far the gap between scores and truth will have moved on from the average that the fit saw.
 */
export function learnedBy(view: View, standing: Standing): { estimator: Estimator; drift(metric: string): Forecast } {
  const { track, span } = view;
  const mature = matureAtEnd(view);
  const through = addDays(A_SUNDAY, Math.floor(daysBetween(A_SUNDAY, mature) / REFIT_DAYS) * REFIT_DAYS);
  const state = learning(track);
  if (state.fit?.through !== through) state.fit = fitThrough(view, standing, through);
  const { estimator, weight } = state.fit;
  const weeks = [
    ...referenceWeeks(track),
    ...byWeek(track, maturedDays(view, { from: addDays(through, 1 - REMEMBERED_DAYS), to: mature }), false),
  ];

  // The reference's own gap is 0 by definition, so its weeks add nothing to the average but their weight.
  const counts = weeks.map(({ days, inReference }) =>
    inReference ? 0 : total(days.map(([day, { rows }]) => rows * weight(day, false))),
  );
  const referenceCounted = standing.frozen.rows * weight(through, true);

  function drift(metric: string): Forecast {
    const gaps = weeks.flatMap((week, index) => {
      const gap = gapIn(track, week, metric);
      if (typeof gap === 'string' || !(gap.variance > 0)) return [];
      return { time: week.time, value: gap.difference, variance: gap.variance, counted: counts[index] as number };
    });
    const settled =
      total(gaps.map(({ value, counted }) => value * counted)) /
      (total(gaps.map(({ counted }) => counted)) + referenceCounted);
    return forecast(gaps, (weekNumber(span.from) + weekNumber(span.to) + 6 / 7) / 2, settled);
  }
  return { estimator, drift };
}
