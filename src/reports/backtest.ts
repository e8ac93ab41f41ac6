import { setImmediate as letOthersRun } from 'node:timers/promises';
import { judgeAlerts, measureSegments, measureSpan } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import { CHECK_IDS, type CheckId } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import { type Proposal, withProposal } from '../config/proposal.js';
import { eachDay, type Span, windowOf } from '../days/days.js';
import type { Alert, Backtest } from '../explain/findings.js';
import { onRecheckedTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { advanceSignals, type Signal } from '../incidents/signals.js';
import type { Timeline } from '../measures/timeline.js';
import { completeSpan } from './complete-span.js';

/** The scheduler's rules on a simulated clock. Alerts come from every check, and results from those that are `shown`. */
export async function replay(
  timeline: Timeline,
  span: Span,
  { onProgress }: Pick<RunOptions, 'onProgress'>,
  shown: readonly CheckId[] = [],
): Promise<Backtest> {
  const { model } = timeline;
  const backtest: Backtest = { span, results: [], alerts: [], blocked: [] };
  const isWindow = ({ from, to }: Span): boolean =>
    from >= span.from && windowOf(from, model.window).from === from && windowOf(from, model.window).to === to;
  // Of the trailing spans, most days' results repeat the day before's. Those that were not fine are kept as evidence.
  const isKept = (result: Result): boolean =>
    (result.from === result.to && result.from >= span.from) || result.status === 'breach' || result.status === 'watch';
  const isShown = (id: CheckId): boolean => shown.includes(id);
  const days = eachDay(span);
  let open: Signal[] = [];
  for (const [done, day] of days.entries()) {
    const verdict = judgeAlerts(timeline, day);
    const changes = advanceSignals(open, verdict);
    open = changes.open;
    for (const { breach } of changes.started) {
      const { check, subject, version, segment, reason = '' } = breach;
      backtest.alerts.push({ date: day, check, subject, version, segment, reason });
    }
    if (verdict.blocked) backtest.blocked.push(day);
    if (shown.length > 0) {
      const window = windowOf(day, model.window);
      const mayBeWindow = (result: Result): boolean =>
        (result.from !== result.to || model.window === 'day') && isWindow(result);
      for (const result of verdict.results)
        if (isKept(result) && !mayBeWindow(result) && isShown(result.check)) backtest.results.push(result);
      if (window.to === day && window.from >= span.from) {
        const segments = model.segments.flatMap((column) => measureSegments(timeline, window, column));
        const whole = measureSpan(timeline, window, { only: ({ id }) => isShown(id) });
        for (const result of [...whole, ...segments]) if (isShown(result.check)) backtest.results.push(result);
      }
    }
    onProgress?.({ doing: 'Replaying days', done: done + 1, total: days.length });
    await letOthersRun();
  }
  return backtest;
}

export async function runBacktest(
  sources: Sources,
  model: Model,
  asked: Span,
  options: RunOptions,
  shown: readonly CheckId[] = CHECK_IDS,
): Promise<Backtest> {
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
    const { alerts } = await replay({ ...timeline, model: rules, tracks }, span, options);
    return alerts.filter(
      ({ check, subject }) => check === proposal.check.toLowerCase() && (proposal.subject ?? subject) === subject,
    );
  };
  return onRecheckedTimeline(sources, model, span, options, async (timeline) => ({
    current: await alertsUnder(timeline, model),
    proposed: await alertsUnder(timeline, changed),
  }));
}
