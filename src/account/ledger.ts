import { toExplain } from '../alerts/blocks.js';
import { breachesOn, type ReplayedDay, type ReplayStart, replayDays } from '../alerts/replay.js';
import type { DayResults } from '../alerts/signals.js';
import type { Day } from '../days/days.js';
import { withBatches } from '../explain/batches.js';
import { diagnose, movedOnBatch } from '../explain/diagnose.js';
import type { Diagnosis } from '../explain/findings.js';
import {
  byImportance,
  type Finding,
  isBreaching,
  isOnLabels,
  type VersionedThreshold,
  withThresholds,
} from '../incidents/findings.js';
import type { Timeline } from '../measures/timeline.js';
import { advanceHistory, type History } from './history.js';
import { type Performance, performanceBeside } from './metrics.js';
import { advanceOnsets, type Onsets } from './onsets.js';
import { advanceReadings, type Readings } from './readings.js';

/** What the judged days have shown of a model. It is stored, so that an account needs no warehouse. */
export interface Ledger extends Readings, Performance {
  through: Day;
  findings: Finding[];
  onsets: Onsets;
  diagnosis?: Diagnosis;
  history: History;
}

export const EMPTY_LEDGER: Omit<Ledger, 'through'> = {
  findings: [],
  onsets: {},
  measures: {},
  metrics: [],
  leftOut: [],
  history: {},
  watching: [],
  moved: [],
  unjudged: '',
};

export interface LedgerStart extends ReplayStart {
  before?: Omit<Ledger, 'through'>;
  thresholds: VersionedThreshold[];
}

export interface LedgerDay<Judged extends DayResults = DayResults> extends ReplayedDay<Judged> {
  /** With the diagnosis and the table of metrics as they were at the start. */
  brief: Ledger;
  /** These two measure again, so a long replay asks for them only on the days that it shows. */
  diagnosis(): Diagnosis | undefined;
  ledger(): Ledger;
}

/** `last` is the last day that had breaches: between monthly batches, that is not the last day judged. */
function diagnosisOf(
  timeline: Timeline,
  { through, findings, onsets, diagnosis: before }: Ledger,
  last: ReplayedDay | undefined,
  withoutLabels = false,
): Diagnosis | undefined {
  if (findings.length === 0) return undefined;
  const held = withoutLabels ? findings.filter(isOnLabels) : [];
  const fresh = last && findings.length > held.length ? last : undefined;
  const breaches = toExplain(timeline, [
    ...(fresh ? breachesOn(fresh) : []),
    ...held.filter(isBreaching).map(({ latest }) => latest),
  ]);
  if (breaches.length === 0) return before;
  const began = breaches.some(({ blocks }) => blocks) ? onsets.broken : onsets.change;
  // The labels behind a held signal were read before the outage.
  const diagnosis = diagnose({ ...timeline, labelFailure: undefined }, breaches, fresh?.verdict.day ?? through, {
    began,
  });
  return { ...diagnosis, folded: fresh && movedOnBatch(fresh.verdict).filter((result) => !breaches.includes(result)) };
}

/** The one path from verdicts to a model's ledger on each day, for the scheduler, `backtest` and `report`. */
export function* keepLedger<Judged extends DayResults>(
  timeline: Timeline,
  verdicts: Iterable<Judged>,
  { before = EMPTY_LEDGER, thresholds, ...start }: LedgerStart,
): Generator<LedgerDay<Judged>> {
  const { model } = timeline;
  let breached: ReplayedDay | undefined;
  for (const replayed of replayDays(withBatches(timeline, verdicts), start)) {
    const { verdict, open } = replayed;
    const findings = byImportance(withThresholds(open, thresholds));
    if (breachesOn(replayed).length > 0) breached = replayed;
    const last = breached;
    const brief: Ledger = {
      ...before,
      ...advanceReadings(before, model, verdict, findings),
      through: verdict.day,
      findings,
      onsets: advanceOnsets(before.onsets, timeline, replayed),
      history: advanceHistory(before.history, verdict),
    };
    before = brief;
    const diagnosis = (): Diagnosis | undefined => diagnosisOf(timeline, brief, last, start.withoutLabels);
    const ledger = (): Ledger => ({ ...brief, ...performanceBeside(timeline, brief), diagnosis: diagnosis() });
    yield { ...replayed, brief, diagnosis, ledger };
  }
}
