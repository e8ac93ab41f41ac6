import { isJudged, type Result, signalKey, type Verdict } from '../alerts/result.js';
import { CHECKS } from '../config/catalog.js';
import type { Day } from '../days/days.js';
import { hasKey } from './findings.js';

/** A check and subject that has breached and not yet recovered. */
export interface Signal {
  key: string;
  since: Day;
  /** Its latest breach. */
  breach: Result;
  /** Its worst result when last judged, which may be back inside the limit. */
  latest: Result;
  calmDays: number;
}

export interface SignalChanges {
  open: Signal[];
  started: Signal[];
  recovered: Signal[];
}

// A value that hovers at its limit must not alert on every crossing.
const CALM_SEVERITY = 0.7;

// A repair is plain within days. Drift ebbs and returns with the week, so it needs a whole calm one.
const calmDaysNeeded = ({ check }: Result): number => (CHECKS[check].layer === 1 ? 3 : 7);

const weight = (result: Result): number => (result.status === 'breach' ? 1e9 : 0) + Math.min(result.severity ?? 0, 1e6);

function worstBySignal(results: Result[]): Map<string, Result> {
  const worst = new Map<string, Result>();
  for (const result of results) {
    const key = signalKey(result);
    const rival = worst.get(key);
    if (!rival || weight(result) > weight(rival)) worst.set(key, result);
  }
  return worst;
}

/**
 * Moves the open signals on by one day. A signal that could not be judged stays as it is, since silence is no
 * recovery; one that is no longer watched at all (a retired version, a removed feature) ends.
 */
export function advanceSignals(
  before: readonly Signal[],
  { day, blocked, results }: Omit<Verdict, 'windows'>,
): SignalChanges {
  const openKeys = new Set(before.map(({ key }) => key));
  const openChecks = new Set(before.map(({ breach }) => breach.check));
  const relevant = results.filter((result) => result.status === 'breach' || openChecks.has(result.check));
  const judged = worstBySignal(relevant.filter(isJudged));
  const watched = new Set(relevant.map(signalKey));
  const changes: SignalChanges = { open: [], started: [], recovered: [] };

  for (const signal of before) {
    const latest = judged.get(signal.key);
    const dayWasJudged = results.length > 0 && !blocked;
    if (!latest && (watched.has(signal.key) || !dayWasJudged)) {
      changes.open.push(signal);
      continue;
    }
    const calm = !latest || (latest.status !== 'breach' && (latest.severity ?? 0) < CALM_SEVERITY);
    const breach = latest?.status === 'breach' ? latest : signal.breach;
    const next = { ...signal, breach, latest: latest ?? signal.latest, calmDays: calm ? signal.calmDays + 1 : 0 };
    (next.calmDays >= calmDaysNeeded(breach) ? changes.recovered : changes.open).push(next);
  }
  for (const [key, latest] of judged) {
    // Broken data outranks drift: what is measured on a blocked batch opens nothing of its own.
    if (latest.status !== 'breach' || openKeys.has(key) || (blocked && CHECKS[latest.check].layer > 1)) continue;
    const signal = { key, since: day, breach: latest, latest, calmDays: 0 };
    changes.open.push(signal);
    changes.started.push(signal);
  }
  return changes;
}

/** A signal that breaches straight on is the same breach, and no ground for another review. */
export const withAges = (signals: Signal[], before: Signal[]): Signal[] =>
  signals.map((signal) => ({ ...signal, since: before.find(({ key }) => key === signal.key)?.since ?? signal.since }));

/**
 * Late rows and labels move past values a little every day, and can erase a breach that was `told`. Only a repair ends
 * it at once: while the latest day is still near the limit it stays open, or it would close and open again for ever.
 */
export function afterRevision(open: Signal[], told: Signal[], latest: Omit<Verdict, 'windows'>): Signal[] {
  const soft = told.filter(({ breach }) => !breach.blocks);
  const erased = soft.filter(({ key }) => !hasKey(open, key));
  const lingering = advanceSignals(erased, latest).open.filter(
    (signal) => signal.calmDays === 0 && erased.some((old) => old.key === signal.key && old.latest !== signal.latest),
  );
  return [...withAges(open, soft), ...lingering];
}
