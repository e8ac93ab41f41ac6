import { viewOf } from '../alerts/evaluate.js';
import { suggest, UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import type { Span } from '../days/days.js';
import { featureDrift, worstFirst } from '../explain/feature-drift.js';
import type { FeatureDrift } from '../explain/findings.js';
import { loadTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { segmentTracks } from '../measures/timeline.js';
import { completeSpan } from './complete-span.js';

function requireAmong(name: string | undefined, names: string[], kind: string, model: Model): void {
  if (name !== undefined && !names.includes(name))
    throw new UserError(`${model.name} has no ${kind} "${name}". ${suggest(name, names)}`);
}

/** PSI over any span, worst first. It trusts the days that are stored. */
export async function driftReport(
  sources: Sources,
  model: Model,
  asked: Span,
  options: RunOptions & { feature?: string; by?: string },
): Promise<FeatureDrift[]> {
  const { feature, by } = options;
  const names = model.features.map(({ name }) => name);
  requireAmong(feature, names, 'feature', model);
  if (by !== undefined && model.segments.length === 0)
    throw new UserError(`${model.name} has no segments. Add "${by}" under "segments" in the configuration.`);
  requireAmong(by, model.segments, 'segment', model);
  if (names.length === 0)
    throw new UserError(`${model.name} has no features. List them under "features" in the configuration.`);
  const span = completeSpan(model, asked, options.now);
  const timeline = await loadTimeline(sources, model, span, {
    ...options,
    only: { history: [], segments: by !== undefined },
  });
  const views = timeline.tracks
    .flatMap((track) => (by === undefined ? track : segmentTracks(track, by)))
    .map((track) => viewOf(timeline, track, span));
  const withRows = views.filter(({ profile }) => profile.rows > 0);
  return (withRows.length > 0 ? withRows : views.slice(0, 1))
    .flatMap((view) => (feature === undefined ? names : [feature]).map((name) => featureDrift(view, name)))
    .sort(worstFirst);
}
