import { viewOf } from '../alerts/view.js';
import { suggest, UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { contains, type Day, type Span } from '../days/days.js';
import { featureDrift, worstFirst } from '../explain/feature-drift.js';
import type { FeatureDrift } from '../explain/findings.js';
import { loadOnTrust } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { segmentTracks } from '../measures/timeline.js';
import type { DayProfile } from '../profile/profile.js';
import { completeSpan } from './complete-span.js';

function requireAmong(name: string | undefined, names: string[], kind: string, model: Model): void {
  if (name !== undefined && !names.includes(name))
    throw new UserError(`${model.name} has no ${kind} "${name}". ${suggest(name, names)}`);
}

export interface DriftReport {
  /** Worst first. */
  drifts: FeatureDrift[];
  /** Days that were answered from the store, and would not show a backfill since they were last read. */
  notRechecked: Day[];
  /** Purged days whose counts were moved from an earlier reference's bins. */
  approximate: Day[];
  /** Purged days that were never counted by the segment, and are left out. */
  notSegmented: Day[];
}

/** PSI over any span. */
export async function driftReport(
  sources: Sources,
  model: Model,
  asked: Span,
  options: RunOptions & { feature?: string; by?: string; recheck?: boolean },
): Promise<DriftReport> {
  const { feature, by } = options;
  const names = model.features.map(({ name }) => name);
  requireAmong(feature, names, 'feature', model);
  if (by !== undefined && model.segments.length === 0)
    throw new UserError(`${model.name} has no segments. Add "${by}" under "segments" in the configuration.`);
  requireAmong(by, model.segments, 'segment', model);
  if (names.length === 0)
    throw new UserError(`${model.name} has no features. List them under "features" in the configuration.`);
  const span = completeSpan(model, asked, options.now);
  const { timeline, trusted } = await loadOnTrust(sources, model, span, {
    ...options,
    recheck: options.recheck ? 'full' : 'none',
    only: { history: [], segments: by !== undefined },
  });
  const views = timeline.tracks
    .flatMap((track) => (by === undefined ? track : segmentTracks(track, by)))
    .map((track) => viewOf(timeline, track, span));
  if (views.length === 0)
    throw new UserError(
      `"${by}" was added after the warehouse had purged these days and the reference's. Set a new reference.`,
    );
  const withRows = views.filter(({ profile }) => profile.rows > 0);
  const drifts = (withRows.length > 0 ? withRows : views.slice(0, 1))
    .flatMap((view) => (feature === undefined ? names : [feature]).map((name) => featureDrift(view, name)))
    .sort(worstFirst);
  const days = timeline.tracks.flatMap((track) => [...track.days].filter(([day]) => contains(span, day)));
  const daysWith = (has: (profile: DayProfile) => unknown): Day[] =>
    [...new Set(days.flatMap(([day, profile]) => (has(profile) ? day : [])))].sort();
  return {
    drifts,
    notRechecked: trusted,
    approximate: daysWith(({ approximate }) => approximate),
    notSegmented: daysWith(({ segments }) => by !== undefined && !segments?.[model.segments.indexOf(by)]?.length),
  };
}
