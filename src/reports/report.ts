import { accountOf } from '../account/account.js';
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
  windowOf,
} from '../days/days.js';
import { loadTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import type { Mute } from '../incidents/mutes.js';
import type { Timeline } from '../measures/timeline.js';
import { namesIn } from '../messages/html/people.js';
import { reportHtml } from '../messages/html/report.js';
import type { Report } from '../messages/html/report-data.js';
import { wordedThresholds } from '../messages/thresholds.js';
import { loadWording } from '../messages/wording.js';
import { readAudit } from '../store/audit-log.js';
import { readState } from '../store/model-states.js';
import { withLeadIn } from './backtest.js';
import { inputsOf, segmentsOf } from './breakdowns.js';
import { chronicleOf } from './chronicle.js';
import { completeSpan } from './complete-span.js';
import { episodesOf, movementsOf } from './episodes.js';
import { lastDayWithRows } from './last-day.js';
import { windowsOf } from './windows.js';

const USUAL_DAYS = 365;
// Longer than a monthly batch takes. Before that, a quiet source is reported as missing batches.
const STOPPED_AFTER_DAYS = 35;

function usualStart({ reference: { span, source }, window }: Model, to: Day): Day {
  const yearAgo = windowOf(trailing(to, USUAL_DAYS).from, window).from;
  return span && !source && span.to < to ? later(addDays(span.to, 1), yearAgo) : yearAgo;
}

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
  const from = asked.from ?? usualStart(model, earlier(to, complete));
  return { period: completeSpan(model, { from, to }, now), stoppedOn };
}

/** A short report is a part of the usual one, so trouble that began before it keeps its date. */
const judgedFor = (model: Model, { from, to }: Span): Span => ({ from: earlier(from, usualStart(model, to)), to });

/** The model's account on each day of a period. `mutes` are those in force on its last day. */
export async function reportOn(timeline: Timeline, period: Span, options: RunOptions, mutes?: Mute[]): Promise<Report> {
  const { model, references } = timeline;
  const chronicle = await chronicleOf(timeline, withLeadIn(timeline, judgedFor(model, period)), options);
  const account = accountOf(model, chronicle.ledger, { mutes });
  const days = chronicle.days.filter(({ day }) => day >= period.from);
  const episodes = episodesOf(timeline, chronicle, account).filter(({ ended = period.to }) => ended >= period.from);
  const quiet = days.filter(({ day }) => !episodes.some(({ from, ended = day }) => contains({ from, to: ended }, day)));
  return {
    model,
    period,
    madeAt: options.now.toISOString(),
    references,
    account,
    states: days.map(({ day, account: { health } }) => ({ day, state: health })),
    episodes,
    movements: movementsOf(timeline, quiet),
    traces: chronicle.traces,
    windows: windowsOf(timeline, days),
    inputs: inputsOf(timeline, account),
    segments: segmentsOf(timeline, account),
    thresholds: wordedThresholds(loadWording(), model),
    names: new Map(),
  };
}

/** Under today's thresholds and reference. What was said at the time is in the audit log. */
export async function buildReport(
  sources: Sources,
  model: Model,
  asked: Partial<Span>,
  options: RunOptions,
): Promise<Report> {
  const { period, stoppedOn } = await spanOf(sources, model, asked, options.now);
  const timeline = await loadTimeline(sources, model, judgedFor(model, period), options);
  const state = await readState(sources.store, model.name);
  const report = await reportOn(timeline, period, options, state?.progress?.through === period.to ? state.mutes : []);
  return { ...report, stoppedOn, names: namesIn(await readAudit(sources.store, model.name)) };
}

export async function modelReport(
  sources: Sources,
  model: Model,
  asked: Partial<Span>,
  options: RunOptions,
): Promise<string> {
  return reportHtml(await buildReport(sources, model, asked, options));
}
