import { fullLength } from '../../account/history.js';
import { isSame, spokenFor } from '../../account/readings.js';
import { type Result, signalKey } from '../../alerts/result.js';
import type { CheckId } from '../../config/catalog.js';
import { addDays, contains, earlier, later, type Span, spanLength } from '../../days/days.js';
import { groupBy } from '../group-by.js';
import { dayOf, trendPlot } from './plots.js';
import type { Report, ToldEpisode, Trace } from './report-data.js';

const TRENDS: CheckId[] = ['realised', 'estimated', 'gap', 'mean_score', 'flagged_share', 'row_count'];
const [MOST_TRENDS, MOST_INPUTS, MOST_IN_EPISODE] = [18, 3, 6];
const CONTEXT_DAYS = { everyday: 21, periodic: 92 };
const WEEK = 7;

function chartOf(trace: Result[] | undefined, span: Span): object[] {
  const points = trace?.filter((result) => contains(span, dayOf(result))) ?? [];
  const last = points.at(-1);
  return last ? [{ ...last, version: undefined, days: fullLength(last), plot: trendPlot(points, span) }] : [];
}

const holds = ([first]: Trace, reading: Result): boolean =>
  isSame(first, reading) && fullLength(first) === fullLength(reading);

/** The readings of an episode that get a sentence and a chart: one of every check, and then others while there is room. */
export function leadingReadings({ readings }: ToldEpisode): Result[] {
  const firsts = groupBy(readings, ({ check }) => check).map(([first]) => first);
  const others = readings.filter((reading) => !firsts.includes(reading));
  return [...firsts, ...others].slice(0, Math.max(firsts.length, MOST_IN_EPISODE));
}

/** A reading of an episode, with the days around it. It stands in its chart even if its batch was judged again later. */
export function episodeChart({ traces, period }: Report, episode: ToldEpisode, reading: Result): object[] {
  const trace = traces.find((one) => holds(one, reading));
  if (!trace) return [];
  const { from, to, ended = period.to, batches } = episode;
  const context = Math.max(CONTEXT_DAYS[batches ? 'periodic' : 'everyday'], Math.floor(spanLength({ from, to }) / 2));
  return chartOf(
    trace.map((point) => (dayOf(point) === dayOf(reading) ? reading : point)),
    { from: later(addDays(from, -context), dayOf(trace[0])), to: earlier(period.to, addDays(later(to, ended), WEEK)) },
  );
}

/** Each headline signal over the whole period, on the spans of the account's reading, so that it ends on that figure. */
export function trendCharts({ traces, period, account, inputs }: Report): object[] {
  const spoken = [...Object.values(account.measures), ...spokenFor(account.findings, account)];
  const offWeek = ([first]: Trace): number => Math.abs(Math.log(fullLength(first) / WEEK));
  const bySignal = groupBy(traces, ([first]) => signalKey(first));
  const drifting = inputs.flatMap(({ psi }) => bySignal.filter(([[first]]) => isSame(first, psi)));
  const headlines = TRENDS.flatMap((id) => bySignal.filter(([[{ check, segment }]]) => check === id && !segment));
  return [...headlines.slice(0, MOST_TRENDS), ...drifting.slice(0, MOST_INPUTS)].flatMap((lengths) => {
    const told = lengths.find((trace) => spoken.some((reading) => holds(trace, reading)));
    return chartOf(told ?? lengths.sort((a, b) => offWeek(a) - offWeek(b))[0], period);
  });
}
