import type { Result } from '../../alerts/result.js';
import { headlineMetric, type Model, type Threshold } from '../../config/model.js';
import type { Day, Span } from '../../days/days.js';
import type { Alert, FeatureDrift } from '../../explain/findings.js';
import type { Compared } from '../../measures/columns.js';
import type { Timeline } from '../../measures/timeline.js';
import { groupBy } from '../group-by.js';
import { barsOf } from './bars.js';
import { breachesIn, headlinesOf, stateOf, trendsOf, watchesIn } from './measures.js';
import { comparisonPlot, trendPlot } from './plots.js';
import { loadRenderer } from './render.js';

export interface Period extends Span {
  results: Result[];
  blocked: Day[];
}

export interface FeatureRecord extends FeatureDrift {
  sensitive: boolean;
  /** Absent for a sensitive feature, and for one that could not be judged. */
  compared?: Compared;
}

export interface Report {
  model: Model;
  period: Span;
  /** The last day with predictions, if that was long ago. */
  stoppedOn?: Day;
  madeAt: string;
  references: Timeline['references'];
  /** Oldest first. The first and last may be parts of windows. */
  windows: Period[];
  /** The last days of the period. What needs labels is measured on the last days that have them. */
  recent: Period;
  segments: Result[];
  /** Worst first. */
  features: FeatureRecord[];
  alerts: Alert[];
  blocked: Day[];
  thresholds: Threshold[];
  names: Map<string, string>;
}

const MOST_TRENDS = 40;
const MOST_COMPARISONS = 24;
const MOST_EXPLAINED = 4;
// Longer tables start folded.
const OPEN_ROWS = 30;

function summaryOf({ model, recent, thresholds }: Report): object {
  const breaches = breachesIn(model, recent.results);
  const firsts = groupBy(breaches, ({ threshold }) => threshold ?? '').map(([first]) => first);
  const explained = firsts.slice(0, MOST_EXPLAINED);
  return {
    ...recent,
    state: stateOf(recent.results, recent.blocked.length),
    headlines: headlinesOf(model, recent.results),
    explained: explained.map((result) => ({ result, threshold: thresholds.find(({ id }) => id === result.threshold) })),
    watches: watchesIn(recent.results).slice(0, MOST_EXPLAINED),
    others: breaches.filter((result) => !explained.includes(result)),
  };
}

function windowRows({ model, windows }: Report): object[] {
  return windows.toReversed().flatMap(({ from, to, results, blocked }) =>
    headlinesOf(model, results).map((headline) => {
      const own = results.filter(({ version }) => version === undefined || version === headline.version);
      return {
        ...headline,
        from,
        to,
        blocked,
        state: stateOf(own, blocked.length),
        breaches: breachesIn(model, own),
        watches: watchesIn(own),
      };
    }),
  );
}

export function reportHtml(report: Report): string {
  const { model, period, windows, features, alerts, thresholds } = report;
  const render = loadRenderer(report.names, model.task);
  const trends = trendsOf(
    model,
    windows.map(({ results }) => results),
  );
  const rest = render.text('other-values', {});
  // The features that can alert are drawn before any other, however far the others have moved.
  const drawn = features
    .filter(({ compared }) => compared)
    .sort((a, b) => Number(b.top) - Number(a.top))
    .slice(0, MOST_COMPARISONS);
  return render.html('report', {
    ...report,
    headlineMetric: headlineMetric(model),
    hasScore: model.task !== 'multiclass',
    summary: summaryOf(report),
    trends: trends.slice(0, MOST_TRENDS).map((points) => ({ ...points[0], plot: trendPlot(points, period) })),
    undrawnTrends: Math.max(0, trends.length - MOST_TRENDS),
    windows: windowRows(report),
    segments: headlinesOf(model, report.segments),
    comparisons: drawn.map((one) => ({ ...one, plot: comparisonPlot(barsOf(one.compared as Compared, rest)) })),
    features: features.map((one) => ({ ...one, missing: one.beside.find(({ check }) => check === 'null_rate') })),
    alerts: alerts.toReversed(),
    thresholds: thresholds.map((threshold) => ({ ...threshold, owner: threshold.owner ?? model.owner })),
    open: {
      windows: windows.length <= 2 * OPEN_ROWS,
      features: features.length <= OPEN_ROWS,
      alerts: alerts.length <= OPEN_ROWS,
    },
  });
}
