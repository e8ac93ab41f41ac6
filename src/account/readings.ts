import { bySeverity, isJudged, isWorthWatching, type Result, signalKey } from '../alerts/result.js';
import type { DayResults } from '../alerts/signals.js';
import { CHECKS } from '../config/catalog.js';
import { headlineMetric, type Model } from '../config/model.js';
import { spanLength } from '../days/days.js';
import { type Finding, hasKey, isBreaching } from '../incidents/findings.js';
import { groupsByKey } from '../plumbing/groups.js';

export const MEASURES = ['psi', 'mean_score', 'estimated', 'realised', 'gap', 'label_coverage'] as const;
export type Measure = (typeof MEASURES)[number];

/** A signal is judged on several spans each day. One result speaks for it, wherever it is shown. */
export interface Readings {
  measures: Partial<Record<Measure, Result>>;
  /** Near a limit, worst first. */
  watching: Result[];
  /** Far from the reference, but inside conditions that the model is known to handle. */
  moved: Result[];
  /** Why nothing past data quality could be judged on the last day, if so. */
  unjudged?: string;
}

const FEW = 3;
const PREFERRED_DAYS = 7;

/** The results that speak for their signals, most telling first. */
export const spokenFor = (findings: Finding[], { watching, moved }: Pick<Readings, 'watching' | 'moved'>): Result[] => [
  ...findings.map(({ latest }) => latest),
  ...watching,
  ...moved,
];

/** Nearest a week long and of the busiest version. Of several features the highest, and of classes the most moved. */
function usualReading(results: Result[]): Result | undefined {
  const offWeek = (result: Result): number => Math.abs(Math.log(spanLength(result) / PREFERRED_DAYS));
  return results.toSorted(
    (a, b) =>
      Number(b.value !== null) - Number(a.value !== null) ||
      offWeek(a) - offWeek(b) ||
      (a.check === 'psi' ? (b.value ?? 0) - (a.value ?? 0) : b.rows - a.rows || bySeverity(a, b)),
  )[0];
}

function worstFew(results: Result[], findings: Finding[]): Result[] {
  const bySignal = [...groupsByKey(results.sort(bySeverity), signalKey)];
  return bySignal.flatMap(([key, [worst]]) => (hasKey(findings, key) ? [] : worst)).slice(0, FEW);
}

/** A version that scores few rows does not speak for the model. */
function whyUnjudged(current: Result[]): string | undefined {
  const busiest = current.filter(({ check }) => check === 'mean_score').sort((a, b) => b.rows - a.rows)[0]?.version;
  const ofBusiest = current.filter(({ version }) => version === busiest);
  if (ofBusiest.some(isJudged)) return undefined;
  return ofBusiest.filter(({ reason }) => reason).sort((a, b) => b.rows - a.rows)[0]?.reason ?? '';
}

/** Between the batches of a weekly or monthly model there is nothing to judge, and the last batch stands. */
export function advanceReadings(
  before: Readings,
  model: Model,
  { results }: DayResults,
  findings: Finding[],
): Readings {
  const hasRests = model.cadence !== 'daily';
  // Labels are of earlier rows.
  const current = results.filter(({ check, segment }) => [2, 3, 4].includes(CHECKS[check].layer) && !segment);
  const isResting = hasRests && current.every(({ rows }) => rows === 0);
  const fresh = hasRests ? results.filter(({ rows, status }) => rows > 0 || status === 'breach') : results;
  const noted = (earlier: Result[], isNoted: (result: Result) => boolean): Result[] => {
    const standing = earlier.filter((one) => isResting && !fresh.some(({ check }) => check === one.check));
    return worstFew([...standing, ...fresh.filter(isNoted)], findings);
  };
  const watching = noted(before.watching, (result) => isWorthWatching(result) && result.limit !== undefined);
  const moved = noted(before.moved, ({ excuse }) => excuse === 'moved').filter(
    (one) => !watching.some((other) => isSame(one, other)),
  );

  const spoken = spokenFor(findings, { watching, moved });
  const measures = { ...before.measures };
  for (const measure of MEASURES) {
    const isOfMeasure = ({ check, subject, segment, status }: Result): boolean =>
      check === measure &&
      !segment &&
      status !== 'pending' &&
      (CHECKS[check].subject !== 'metric' || subject === headlineMetric(model));
    const usual = usualReading(fresh.filter(isOfMeasure));
    const breaching = findings.find((finding) => isBreaching(finding) && isOfMeasure(finding.latest));
    const reading = breaching?.latest ?? usual ?? measures[measure];
    if (reading) measures[measure] = spoken.find((other) => isSame(reading, other)) ?? reading;
  }
  return {
    measures,
    watching,
    moved,
    unjudged: isResting && before.measures.mean_score ? before.unjudged : whyUnjudged(current),
  };
}

export const isSame = (one: Result, other: Result): boolean => signalKey(one) === signalKey(other);
