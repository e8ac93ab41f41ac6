import { isSame } from '../account/readings.js';
import type { Result } from '../alerts/result.js';
import { spanLengths } from '../alerts/spans.js';
import { viewOf } from '../alerts/view.js';
import { suggest, UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { contains, type Day, type Span, spanLength } from '../days/days.js';
import { datedByBatch } from '../explain/batches.js';
import { featureDrift, worstFirst } from '../explain/feature-drift.js';
import type { FeatureDrift } from '../explain/findings.js';
import { loadOnTrust } from '../history/load-timeline.js';
import { splitBy } from '../history/scan-by-column.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { ALL_CHECKS } from '../measures/registry.js';
import { segmentTracks, type Track } from '../measures/timeline.js';
import type { DayProfile } from '../profile/profile.js';
import type { Sql } from '../store/store.js';
import { readVerdicts } from '../store/verdicts.js';
import { completeSpan } from './complete-span.js';

export interface DriftReport {
  /** Worst first. */
  drifts: FeatureDrift[];
  /** Blocked days, in a span that the bot judged without them. */
  leftOut: Day[];
  /** Days that were answered from the store, and would not show a backfill since they were last read. */
  notRechecked: Day[];
  /** Purged days whose counts were moved from an earlier reference's bins. */
  approximate: Day[];
  /** Purged days that were never counted by the segment, and are left out. */
  notSegmented: Day[];
}

// Stored results keep seven digits.
const ROUNDING = 1e-6;

/** The bot's results on exactly this span, if it judged it. It leaves blocked days out once a sound one has followed. */
async function toldOf(sql: Sql, { name }: Model, span: Span): Promise<{ told: Result[]; leftOut: Day[] }> {
  const [last] = await readVerdicts(sql, name, { from: span.to, to: span.to });
  const told = last?.results.filter(({ from, to }) => from === span.from && to === span.to) ?? [];
  if (last?.blocked || !told.some(({ check }) => check === 'psi')) return { told, leftOut: [] };
  return { told, leftOut: (await readVerdicts(sql, name, span)).flatMap(({ day, blocked }) => (blocked ? day : [])) };
}

/**
 * No history is loaded here, and a built-in limit is learned from it. So a verdict is the bot's own, or that of a
 * user's literal limit, or there is none.
 */
function withVerdict(measured: Result, track: Track, told: Result[]): Result {
  const { check, subject, version, segment, from, to, batches, rows, value, threshold, status } = measured;
  if (value === null) return measured;
  const said = told.find((one) => isSame(one, measured) && one.version === version && one.rows === rows);
  if (said && Math.abs((said.value ?? Number.NaN) - value) <= ROUNDING * Math.abs(value))
    return { ...said, value, batches };
  if (track.model.thresholds.some(({ id }) => id === threshold)) {
    const lengths = spanLengths(track, ALL_CHECKS.find(({ id }) => id === check)?.spans ?? []);
    if (status !== 'breach' || lengths.includes(spanLength(measured))) return measured;
    return { ...measured, status: 'watch', reason: `${measured.reason} A span of this length raises no alert.` };
  }
  const reason = threshold
    ? 'The bot has not judged these rows as one span.'
    : 'It has no limit, so it raises no alert.';
  return {
    check,
    subject,
    version,
    segment,
    from,
    to,
    batches,
    rows,
    value,
    threshold,
    status: 'not_evaluable',
    reason,
  };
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
  if (names.length === 0)
    throw new UserError(`${model.name} has no features. List them under "features" in the configuration.`);
  if (feature !== undefined && !names.includes(feature))
    throw new UserError(`${model.name} has no feature "${feature}". ${suggest(feature, names)}`);
  const span = completeSpan(model, asked, options.now);
  const { timeline: loaded, trusted } = await loadOnTrust(sources, model, span, {
    ...options,
    recheck: options.recheck ? 'full' : 'none',
    only: { history: [], segments: by !== undefined },
  });
  const timeline = await splitBy(sources, loaded, by, span, options);
  const { told, leftOut } = await toldOf(sources.store, model, span);
  const views = timeline.tracks
    .map((track) => ({ ...track, days: new Map([...track.days].filter(([day]) => !leftOut.includes(day))) }))
    .flatMap((track) => (by === undefined ? track : segmentTracks(track, by)))
    .map((track) => viewOf(timeline, track, span));
  if (views.length === 0)
    throw new UserError(
      `"${by}" was added after the warehouse had purged these days and the reference's. Set a new reference.`,
    );
  const withRows = views.filter(({ profile }) => profile.rows > 0);
  const drifts = (withRows.length > 0 ? withRows : views.slice(0, 1)).flatMap((view) =>
    (feature === undefined ? names : [feature]).map((name): FeatureDrift => {
      const drift = featureDrift(view, name);
      const [psi, ...beside] = datedByBatch(timeline, [drift.psi, ...drift.beside]).map((one) =>
        withVerdict(one, view.track, told),
      );
      return { ...drift, psi: psi as Result, beside };
    }),
  );
  const days = timeline.tracks.flatMap((track) => [...track.days].filter(([day]) => contains(span, day)));
  const daysWith = (has: (profile: DayProfile) => unknown): Day[] =>
    [...new Set(days.flatMap(([day, profile]) => (has(profile) ? day : [])))].sort();
  return {
    drifts: drifts.sort(worstFirst),
    leftOut,
    notRechecked: trusted,
    approximate: daysWith(({ approximate }) => approximate),
    notSegmented: daysWith(
      ({ segments }) => by !== undefined && !segments?.[timeline.model.segments.indexOf(by)]?.length,
    ),
  };
}
