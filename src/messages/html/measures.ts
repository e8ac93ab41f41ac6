import type { Health } from '../../account/account.js';
import { bySeverity, isWorthWatching, type Result, signalKey } from '../../alerts/result.js';
import { CHECKS, type CheckId } from '../../config/catalog.js';
import { headlineMetric, type Model } from '../../config/model.js';
import { wholeWindows } from '../../days/days.js';
import { type Group, groupBy } from '../group-by.js';

/** The few results that stand for one version, or one segment of it, over a period. */
export interface Headline {
  version?: string;
  segment?: Result['segment'];
  rows: number;
  score?: Result;
  psi?: Result;
  estimated?: Result;
  realised?: Result;
  gap?: Result;
}

/** Of the features that can raise alerts, where there are any. */
function highestPsi(results: Result[]): Result | undefined {
  const alerts = ({ threshold }: Result): number => Number(threshold !== undefined);
  return results
    .filter(({ check }) => check === 'psi')
    .sort((a, b) => alerts(b) - alerts(a) || (b.value ?? -1) - (a.value ?? -1))[0];
}

export function headlinesOf(model: Model, results: Result[]): Headline[] {
  const versioned = results.filter(({ check }) => CHECKS[check].layer > 1);
  return groupBy(versioned, ({ version, segment }) => JSON.stringify([version, segment])).map((group) => {
    const find = (check: CheckId, subject: string | null): Result | undefined =>
      group.find((result) => result.check === check && result.subject === subject);
    const { version, segment } = group[0];
    const metric = headlineMetric(model);
    return {
      version,
      segment,
      // A retired version can still have outcomes coming in, from rows of an earlier period.
      rows: group.find(({ check }) => CHECKS[check].layer < 5)?.rows ?? 0,
      score: find('mean_score', null),
      psi: highestPsi(group),
      estimated: find('estimated', metric),
      realised: find('realised', metric),
      gap: find('gap', metric),
    };
  });
}

/** The user's own thresholds first, then the deepest layer, then the worst. */
export function breachesIn({ thresholds }: Model, results: Result[]): Result[] {
  const own = ({ threshold }: Result): number => Number(thresholds.some(({ id }) => id === threshold));
  const layer = ({ check }: Result): number => CHECKS[check].layer;
  return results
    .filter(({ status }) => status === 'breach')
    .sort((a, b) => own(b) - own(a) || layer(b) - layer(a) || bySeverity(a, b));
}

/** What is near a limit that can alert, worst first. */
export const watchesIn = (results: Result[]): Result[] => results.filter(isWorthWatching).sort(bySeverity);

/** A period in which nothing past data quality could be judged is never `ok`. */
export function stateOf(results: Result[], blockedDays: number): Health {
  const has = (status: Result['status']): boolean => results.some((result) => result.status === status);
  if (blockedDays > 0) return 'blocked';
  if (has('error')) return 'failing';
  if (has('breach')) return 'breach';
  const judged = results.filter(({ status }) => status === 'ok' || status === 'watch');
  if (!judged.some(({ check }) => CHECKS[check].layer > 1)) return 'unjudged';
  return watchesIn(results).length > 0 ? 'watch' : 'ok';
}

const TRENDS: CheckId[] = ['estimated', 'realised', 'gap', 'psi', 'mean_score', 'flagged_share', 'row_count'];

/** One series for each measure worth a chart: the headline ones, and any metric that has a threshold. */
export function trendsOf(model: Model, windows: Result[][]): Result[][] {
  const points = windows.flatMap((results) => [
    ...headlinesOf(model, results).flatMap(({ psi }) => (psi ? { ...psi, subject: null } : [])),
    ...results.filter(({ check, subject, threshold }) =>
      CHECKS[check].subject === 'metric'
        ? TRENDS.includes(check) && (subject === headlineMetric(model) || threshold !== undefined)
        : TRENDS.includes(check) && check !== 'psi',
    ),
  ]);
  // Part of a window has fewer rows, which a chart would show as a fall.
  const isComparable = ({ check, from, to }: Result): boolean =>
    check !== 'row_count' || wholeWindows({ from, to }, model.window).length > 0;
  const place = ([first]: Group<Result>): number => TRENDS.indexOf(first.check);
  return groupBy(points.filter(isComparable), (point) => `${signalKey(point)} ${point.version}`)
    .filter((series) => series.some(({ value }) => value !== null))
    .sort((a, b) => place(a) - place(b));
}
