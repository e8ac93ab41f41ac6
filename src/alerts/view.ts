import type { Occasion } from '../days/calendar.js';
import { type Day, eachDay, type Span } from '../days/days.js';
import type { View } from '../measures/check.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { mergeProfiles } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { isBatchBlocked } from './evaluate.js';

const NEGLIGIBLE = 0.1;

export interface ViewOptions {
  matureThrough?: Day;
  withoutBlocked?: boolean;
}

export function viewOf(
  timeline: Timeline,
  track: Track,
  span: Span,
  { matureThrough, withoutBlocked }: ViewOptions = {},
): View {
  const isBlocked = (day: Day): boolean => isBatchBlocked(timeline, track.parent ?? track, day);
  const days: View['days'] = [];
  for (const day of eachDay(span)) {
    const profile = track.days.get(day);
    if (profile && !(withoutBlocked && isBlocked(day))) days.push([day, profile]);
  }
  const profile = mergeProfiles(
    track.baseline.layout,
    days.map(([, day]) => day),
  );
  return { timeline, track, span, days, profile, matureThrough, isBlocked };
}

/** The holiday or event that makes a view unlike any other. */
export function occasionIn({ timeline, span, days, profile }: View): Occasion | undefined {
  if (span.from === span.to) return timeline.calendar(span.to);
  const planned = days.filter(([day]) => timeline.calendar(day));
  const rows = total(planned.map(([, day]) => day.rows));
  return rows > NEGLIGIBLE * profile.rows ? timeline.calendar(planned[0]?.[0] as Day) : undefined;
}
