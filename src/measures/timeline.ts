import type { CheckId } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import type { Calendar } from '../days/calendar.js';
import type { Day, Span } from '../days/days.js';
import { memo } from '../plumbing/memo.js';
import { type Layout, segmentLayout } from '../profile/layout.js';
import { type DayProfile, mergeProfiles, type Profile } from '../profile/profile.js';
import { topFeatures } from './top-features.js';

/** A frozen reference. */
export interface Baseline {
  layout: Layout;
  days: Map<Day, DayProfile>;
  whole: Profile;
  /** Absent for a reference whose rows have no times. */
  span?: Span;
  /** It comes from a table, query or file of its own, and so says nothing of the predictions' volume. */
  ownSource: boolean;
  /** Each column's position, by subject. */
  columns: Map<string, number>;
}

/** The days of one model version, or of one segment of it, with the reference that they are judged against. */
export interface Track {
  model: Model;
  baseline: Baseline;
  /** Only days that have rows. */
  days: Map<Day, DayProfile>;
  top: string[];
  version?: string;
  segment?: { column: string; value: string };
  /** The track that a segment is part of. */
  parent?: Track;
}

/** Days of one signal that a person marked as expected. Without `to`, that still holds. */
export interface AcceptedPeriod {
  check: CheckId;
  subject: string | null;
  from: Day;
  to?: Day;
  /** It was broken data. Its batches after this day are judged like any other. */
  unblockedAfter?: Day;
}

/** All that is known of a model over some days. Checks are pure functions of it. */
export interface Timeline {
  model: Model;
  references: { id: number; number: number; version: string; span?: Span; rows: number }[];
  tracks: Track[];
  calendar: Calendar;
  accepted: AcceptedPeriod[];
  /** Days before this one precede the model, and are not missing batches. */
  firstDay: Day;
  /** The days that were looked at. Such a day has no rows unless a track has it. */
  known: Set<Day>;
  /** The last day whose labels were read. */
  matureThrough?: Day;
  /** Why no new labels were read. */
  labelFailure?: string;
  feedEndsEarly: Set<Day>;
}

export function newBaseline(
  layout: Layout,
  days: Map<Day, DayProfile>,
  origin: Pick<Baseline, 'span' | 'ownSource'>,
): Baseline {
  const columns = new Map(layout.columns.map(({ name }, index) => [name, index]));
  return { layout, days, whole: mergeProfiles(layout, [...days.values()]), columns, ...origin };
}

export function newTrack(
  model: Model,
  baseline: Baseline,
  days: Map<Day, DayProfile>,
  identity: Pick<Track, 'version'> = {},
): Track {
  return { model, baseline, days, top: topFeatures(model, baseline.layout.ranking), ...identity };
}

export function rowsOn({ tracks }: Timeline, day: Day): number {
  return tracks.reduce((rows, track) => rows + (track.days.get(day)?.rows ?? 0), 0);
}

const OTHER_VALUES = '(other)';

/** One track for each value of a segment column. */
export const segmentTracks = memo((parent: Track, column: string): Track[] => {
  const { layout, days, span, ownSource } = parent.baseline;
  const index = layout.segments.findIndex((segment) => segment.column === column);
  const coarse = segmentLayout(layout);
  return [...(layout.segments[index]?.values ?? []), OTHER_VALUES].flatMap((value, group) => {
    const part = (all: Map<Day, DayProfile>): Map<Day, Profile> =>
      new Map(
        [...all].flatMap(([day, profile]) => {
          const found = profile.segments?.[index]?.[group];
          return found?.rows ? [[day, found]] : [];
        }),
      );
    const track = {
      ...parent,
      parent,
      segment: { column, value },
      baseline: newBaseline(coarse, part(days), { span, ownSource }),
      days: part(parent.days),
    };
    return track.days.size + track.baseline.days.size > 0 ? track : [];
  });
});
