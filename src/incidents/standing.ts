import { bySeverity, isJudged, isWorthWatching, type Result, signalKey, type Verdict } from '../alerts/result.js';
import { CHECKS } from '../config/catalog.js';
import { headlineMetric, type Model } from '../config/model.js';
import { spanLength } from '../days/days.js';
import { isBlocked, isBreaching } from './findings.js';
import type { Trouble } from './incident.js';
import { advanceTrails, type Trails } from './trails.js';

/** Worst first. */
export const HEALTHS = [
  'blocked',
  'failing',
  'breach',
  'unlabelled',
  'unjudged',
  'easing',
  'muted',
  'watch',
  'ok',
] as const;
export type Health = (typeof HEALTHS)[number];

export const MEASURES = ['psi', 'mean_score', 'estimated', 'realised', 'gap', 'label_coverage'] as const;
export type Measure = (typeof MEASURES)[number];

/** What digests, reviews and commands show of a model, kept so that they need no warehouse. */
export interface Standing {
  latest: Partial<Record<Measure, Result>>;
  /** One result for each of the last few windows, oldest first. */
  trends: Partial<Record<Measure, Result[]>>;
  trails: Trails;
  /** Layers 4 and 5 on the latest window that has each metric. */
  performance: Result[];
  watching: Result[];
  /** Why nothing past data quality could be judged on the last day, if so. */
  unjudged?: string;
}

export const NO_STANDING: Standing = { latest: {}, trends: {}, trails: {}, performance: [], watching: [] };

const TREND_WINDOWS = 12;
const WATCHES_KEPT = 3;
const PREFERRED_DAYS = 7;

/** The one result that stands for a measure: nearest a week long, of the busiest version, and for PSI the highest. */
function representative(model: Model, measure: Measure, results: Result[]): Result | undefined {
  const ofMetric = CHECKS[measure].subject === 'metric';
  const candidates = results.filter(
    ({ check, subject, segment, status }) =>
      check === measure && !segment && status !== 'pending' && (!ofMetric || subject === headlineMetric(model)),
  );
  const offWeek = (result: Result): number => Math.abs(Math.log(spanLength(result) / PREFERRED_DAYS));
  const order = (a: Result, b: Result): number =>
    Number(b.value !== null) - Number(a.value !== null) ||
    Number(b.limit !== undefined) - Number(a.limit !== undefined) ||
    offWeek(a) - offWeek(b) ||
    (measure === 'psi' ? (b.value ?? 0) - (a.value ?? 0) : b.rows - a.rows);
  return candidates.sort(order)[0];
}

function latestPerformance(before: Result[], windows: Result[]): Result[] {
  const fresh = windows.filter(({ check, segment, value }) => CHECKS[check].layer >= 4 && !segment && value !== null);
  const superseded = (old: Result): boolean => fresh.some(({ check, to }) => check === old.check && to >= old.to);
  return [...before.filter((old) => !superseded(old)), ...fresh];
}

function worstWatches(results: Result[]): Result[] {
  const watches = results.filter((result) => isWorthWatching(result) && result.limit).sort(bySeverity);
  const keys = watches.map(signalKey);
  return watches.filter((result, index) => keys.indexOf(signalKey(result)) === index).slice(0, WATCHES_KEPT);
}

export function advanceStanding(before: Standing, model: Model, verdict: Verdict): Standing {
  const { results, windows } = verdict;
  const [latest, trends] = [{ ...before.latest }, { ...before.trends }];
  for (const measure of MEASURES) {
    const point = representative(model, measure, windows);
    // Of a multiclass model's mean scores, the latest shown is the one that moved most. Its trend keeps to one class.
    const today = results.filter(({ check }) => check === measure).sort(bySeverity);
    // Between the batches of a weekly or monthly model there is nothing to judge, and the last batch stands.
    const fresh = [representative(model, measure, today), point].find(
      (result) => result && (result.rows > 0 || model.cadence === 'daily'),
    );
    latest[measure] = fresh ?? latest[measure];
    const earlier = (trends[measure] ?? []).filter(({ to }) => !point || to < point.to);
    trends[measure] = (point ? [...earlier, point] : earlier).slice(-TREND_WINDOWS);
  }
  // Labels are of earlier rows, and a version that scores few rows does not speak for the model.
  const current = results.filter(({ check, segment }) => [2, 3, 4].includes(CHECKS[check].layer) && !segment);
  const busiest = current.filter(({ check }) => check === 'mean_score').sort((a, b) => b.rows - a.rows)[0]?.version;
  const ofBusiest = current.filter(({ version }) => version === busiest);
  const judged = ofBusiest.some(isJudged);
  const resting = !judged && model.cadence !== 'daily' && current.every(({ rows }) => rows === 0);
  const [fullest] = ofBusiest.filter(({ reason }) => reason).sort((a, b) => b.rows - a.rows);
  const unjudged = judged ? undefined : (fullest?.reason ?? '');
  return {
    latest,
    trends,
    trails: advanceTrails(before.trails, verdict, model.cadence),
    performance: latestPerformance(before.performance, windows),
    watching: resting ? before.watching : worstWatches(results),
    unjudged: resting && before.latest.mean_score ? before.unjudged : unjudged,
  };
}

/** A model that has not been judged is never `ok`. */
export function healthOf({ findings, failure }: Trouble, standing: Standing | undefined): Health {
  if (isBlocked(findings)) return 'blocked';
  if (failure?.of === 'checks') return 'failing';
  const loud = findings.some(({ mute }) => !mute);
  if (loud && findings.some(isBreaching)) return 'breach';
  if (failure) return 'unlabelled';
  if (!standing || standing.unjudged !== undefined) return 'unjudged';
  if (loud) return 'easing';
  if (findings.length > 0) return 'muted';
  return standing.watching.length > 0 ? 'watch' : 'ok';
}
