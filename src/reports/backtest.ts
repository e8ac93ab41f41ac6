import { setImmediate as letOthersRun } from 'node:timers/promises';
import { type Account, accountOf } from '../account/account.js';
import type { LedgerDay } from '../account/ledger.js';
import { replayLedger } from '../account/replay.js';
import { learnUpTo, measureSegments, measureSpan } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import type { DayResults, Signal } from '../alerts/signals.js';
import { CHECK_IDS, type CheckId } from '../config/catalog.js';
import { isPeriodic, type Model } from '../config/model.js';
import { type Proposal, withProposal } from '../config/proposal.js';
import { addDays, type Day, daysBetween, later, type Span, spanLength, windowOf } from '../days/days.js';
import type { Alert, Backtest, WouldOpen } from '../explain/findings.js';
import { onRecheckedTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import type { Timeline } from '../measures/timeline.js';
import { completeSpan } from './complete-span.js';
import { unattended } from './unattended.js';

// Twice the calm week that ends a signal, or long enough to hold the last weekly or monthly batch.
const LEAD_IN_DAYS = { everyday: 14, periodic: 35 };

/** A span with the days before it that show what was already breaching. They are in its history, so none is scanned for this. */
export function withLeadIn({ model, tracks, firstDay }: Timeline, span: Span): Span {
  const afterReferences = tracks.flatMap(({ baseline: { span: period, ownSource } }) =>
    period && !ownSource && period.from < span.from ? addDays(period.to, 1) : [],
  );
  const days = LEAD_IN_DAYS[isPeriodic(model.cadence) ? 'periodic' : 'everyday'];
  const from = [addDays(span.from, -days), firstDay, ...afterReferences].reduce(later);
  return from < span.from ? { ...span, from } : span;
}

/** What `--json` keeps of a day: its own results, the longer spans that were not fine, and the window that it ends. */
function resultsOn(timeline: Timeline, span: Span, { day, results }: DayResults, shown: readonly CheckId[]): Result[] {
  const { model } = timeline;
  const isWindow = ({ from, to }: Span): boolean =>
    (from !== to || model.window === 'day') &&
    from >= span.from &&
    windowOf(from, model.window).from === from &&
    windowOf(from, model.window).to === to;
  // Of the trailing spans, most days' results repeat the day before's. Those that were not fine are kept as evidence.
  const isKept = (result: Result): boolean =>
    (result.from === result.to && result.from >= span.from) || result.status === 'breach' || result.status === 'watch';
  const kept = results.filter((result) => isKept(result) && !isWindow(result));
  const window = windowOf(day, model.window);
  if (window.to === day && window.from >= span.from) {
    const segments = model.segments.flatMap((column) => measureSegments(timeline, window, column));
    const whole = measureSpan(timeline, window, { only: ({ id }) => shown.includes(id) });
    for (const result of [...whole, ...segments]) kept.push(result);
  }
  return kept.filter(({ check }) => shown.includes(check));
}

function alertOf({ breach: { check, subject, version, segment, reason = '' } }: Signal, date: Day): Alert {
  return { date, check, subject, version, segment, reason };
}

export interface Replayed extends Backtest {
  /** On the span's last day, without the past that charts are drawn from. */
  account: Omit<Account, 'history'>;
}

/** The scheduler's rules on a simulated clock. Alerts come from every check, and results from those that are `shown`. */
export async function replay(
  timeline: Timeline,
  span: Span,
  { onProgress }: Pick<RunOptions, 'onProgress'>,
  shown: readonly CheckId[] = [],
): Promise<Replayed> {
  const backtest: Backtest = { span, results: [], alerts: [], carried: [], incidents: [], reviews: [], blocked: [] };
  const days = withLeadIn(timeline, span);
  const threads = unattended(timeline.model);
  let last: LedgerDay | undefined;
  await learnUpTo(timeline, days.from);
  for (const replayed of replayLedger(timeline, days)) {
    last = replayed;
    const { verdict, open, started } = replayed;
    const { day } = verdict;
    threads.follow(replayed);
    if (day < span.from) backtest.carried = open.map((signal) => ({ ...alertOf(signal, span.from), carriedIn: true }));
    else {
      backtest.alerts.push(...started.map((signal) => alertOf(signal, day)));
      if (verdict.blocked) backtest.blocked.push(day);
      if (shown.length > 0)
        for (const result of resultsOn(timeline, span, verdict, shown)) backtest.results.push(result);
    }
    onProgress?.({ doing: 'Replaying days', done: daysBetween(days.from, day) + 1, total: spanLength(days) });
    await letOthersRun();
  }
  const inSpan = ({ date }: WouldOpen): boolean => date >= span.from;
  const { history: _, ...account } = accountOf(timeline.model, last?.ledger());
  return { ...backtest, account, incidents: threads.incidents.filter(inSpan), reviews: threads.reviews.filter(inSpan) };
}

export async function runBacktest(
  sources: Sources,
  model: Model,
  asked: Span,
  options: RunOptions,
  shown: readonly CheckId[] = CHECK_IDS,
): Promise<Replayed> {
  const span = completeSpan(model, asked, options.now);
  return onRecheckedTimeline(sources, model, span, options, (timeline) => replay(timeline, span, options, shown));
}

/** When a proposed limit would have fired, beside the one in force. */
export async function tryThreshold(
  sources: Sources,
  model: Model,
  asked: Span,
  proposal: Proposal,
  options: RunOptions,
): Promise<{ current: Alert[]; proposed: Alert[] }> {
  const changed = withProposal(model, proposal);
  const span = completeSpan(model, asked, options.now);
  const alertsUnder = async (timeline: Timeline, rules: Model): Promise<Alert[]> => {
    const tracks = timeline.tracks.map((track) => ({ ...track, model: rules }));
    const { alerts, carried } = await replay({ ...timeline, model: rules, tracks }, span, options);
    return [...carried, ...alerts].filter(
      ({ check, subject }) => check === proposal.check.toLowerCase() && (proposal.subject ?? subject) === subject,
    );
  };
  return onRecheckedTimeline(sources, model, span, options, async (timeline) => ({
    current: await alertsUnder(timeline, model),
    proposed: await alertsUnder(timeline, changed),
  }));
}
