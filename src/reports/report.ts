import { setImmediate as letOthersRun } from 'node:timers/promises';
import { measureSegments, measureSpan } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { CHECKS } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import {
  addDays,
  contains,
  type Day,
  daysBetween,
  earlier,
  lastCompleteDay,
  later,
  type Span,
  trailing,
  wholeWindows,
  windowOf,
} from '../days/days.js';
import { featureDrift, worstFirst } from '../explain/feature-drift.js';
import { loadTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { compare } from '../measures/columns.js';
import type { Timeline } from '../measures/timeline.js';
import { namesIn } from '../messages/html/people.js';
import { type FeatureRecord, type Period, type Report, reportHtml } from '../messages/html/report.js';
import { wordedThresholds } from '../messages/thresholds.js';
import { loadWording } from '../messages/wording.js';
import { readAudit } from '../store/audit-log.js';
import { replay } from './backtest.js';
import { completeSpan } from './complete-span.js';
import { lastDayWithRows } from './last-day.js';

const USUAL_DAYS = 365;
// Longer than a monthly batch takes. Before that, a quiet source is reported as missing batches.
const STOPPED_AFTER_DAYS = 35;
const RECENT_DAYS = { day: 7, week: 7, month: 31 };

async function spanOf(
  { warehouses }: Sources,
  model: Model,
  asked: Partial<Span>,
  now: Date,
): Promise<Pick<Report, 'period' | 'stoppedOn'>> {
  const complete = lastCompleteDay(now, model);
  const last = asked.to ? complete : await lastDayWithRows(warehouses, model, now);
  const stoppedOn = daysBetween(last, complete) > STOPPED_AFTER_DAYS ? last : undefined;
  const to = asked.to ?? later(stoppedOn ?? complete, asked.from ?? '');
  const { span, source } = model.reference;
  const yearAgo = windowOf(trailing(earlier(to, complete), USUAL_DAYS).from, model.window).from;
  const from = asked.from ?? (span && !source && span.to < to ? later(addDays(span.to, 1), yearAgo) : yearAgo);
  return { period: completeSpan(model, { from, to }, now), stoppedOn };
}

const within = (outer: Span, { from, to }: Span): Span => ({
  from: later(outer.from, from),
  to: earlier(outer.to, to),
});

function featuresIn(timeline: Timeline, span: Span): FeatureRecord[] {
  const views = timeline.tracks.map((track) => viewOf(timeline, track, span));
  return views
    .filter(({ profile }) => profile.rows > 0)
    .flatMap((view) =>
      timeline.model.features.map(({ name, sensitive }): FeatureRecord => {
        const drift = featureDrift(view, name);
        if (sensitive) return { ...drift, moves: [], sensitive };
        return { ...drift, sensitive, compared: drift.psi.value === null ? undefined : compare(view, name) };
      }),
    )
    .sort(worstFirst);
}

/** The checks replayed over a span under today's thresholds and reference. What the bot said at the time is in the audit log. */
export async function buildReport(
  sources: Sources,
  model: Model,
  asked: Partial<Span>,
  options: RunOptions,
): Promise<Report> {
  const { period, stoppedOn } = await spanOf(sources, model, asked, options.now);
  const timeline = await loadTimeline(sources, model, period, options);
  const { alerts, carried, blocked } = await replay(timeline, period, options);
  const periodOf = (span: Span, results: Result[]): Period => ({
    ...span,
    blocked: blocked.filter((day: Day) => contains(span, day)),
    // With hundreds of features, nearly all results are quality checks that passed.
    results: results.filter(({ check, status }) => status !== 'ok' || CHECKS[check].subject !== 'column'),
  });

  const windows: Period[] = [];
  const covering = { from: windowOf(period.from, model.window).from, to: windowOf(period.to, model.window).to };
  for (const span of wholeWindows(covering, model.window).map((window) => within(period, window))) {
    windows.push(periodOf(span, measureSpan(timeline, span)));
    await letOthersRun();
  }

  const ending = (day: Day): Span => within(period, trailing(day, RECENT_DAYS[model.window]));
  const recent = ending(period.to);
  const { matureThrough = '' } = timeline;
  const mature = matureThrough >= period.from ? ending(earlier(matureThrough, period.to)) : undefined;
  const latest = (measure: (span: Span) => Result[]): Result[] => {
    const needsLabels = ({ check }: Result): boolean => CHECKS[check].layer === 5 || check === 'label_coverage';
    if (!mature) return measure(recent);
    return [...measure(recent).filter((result) => !needsLabels(result)), ...measure(mature).filter(needsLabels)];
  };
  return {
    model,
    period,
    stoppedOn,
    madeAt: options.now.toISOString(),
    references: timeline.references,
    windows,
    recent: periodOf(
      recent,
      latest((span) => measureSpan(timeline, span)),
    ),
    segments: model.segments.flatMap((column) => latest((span) => measureSegments(timeline, span, column))),
    features: featuresIn(timeline, recent),
    alerts: [...carried, ...alerts],
    blocked,
    thresholds: wordedThresholds(loadWording(), model),
    names: namesIn(await readAudit(sources.store, model.name)),
  };
}

export async function modelReport(
  sources: Sources,
  model: Model,
  asked: Partial<Span>,
  options: RunOptions,
): Promise<string> {
  return reportHtml(await buildReport(sources, model, asked, options));
}
