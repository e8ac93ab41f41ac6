import { CHECKS, SCORE } from '../config/catalog.js';
import type { Day } from '../days/days.js';
import { groupsByKey } from '../plumbing/groups.js';
import { CALM_SEVERITY, isJudged, type Result, signalKey, type Verdict } from './result.js';

/** A check and subject that has breached, in any version of the model, and not yet recovered. */
export interface Signal {
  key: string;
  /** The day that was being judged when it started. */
  since: Day;
  /** The first day of the rows that first breached. For a check on labels, that is long before `since`. */
  rowsFrom: Day;
  /** Its latest breach. */
  breach: Result;
  /** The versions that were breaching then. */
  versions: string[];
  /** Its worst result when last judged, which may be back inside the limit. */
  latest: Result;
  calmDays: number;
  /** Its threshold or reference has changed, so it ends when next judged unless it breaches afresh. */
  lapsed?: true;
  /** It ended because the versions that breached gave way to this one, which is sound. */
  supersededBy?: string;
}

export interface SignalChanges {
  open: Signal[];
  started: Signal[];
  ended: Signal[];
}

export type DayResults = Omit<Verdict, 'windows'>;

// A repair is plain within days. Drift ebbs and returns with the week, so it needs a whole calm one.
const calmDaysNeeded = ({ check }: Result): number => (CHECKS[check].layer === 1 ? 3 : 7);

const isBreach = ({ status }: Result): boolean => status === 'breach';
const isCalm = (result: Result): boolean => !isBreach(result) && (result.severity ?? 0) < CALM_SEVERITY;

export const worstFirst = (a: Result, b: Result): number =>
  Number(isBreach(b)) - Number(isBreach(a)) ||
  Number(b.blocks ?? false) - Number(a.blocks ?? false) ||
  (b.severity ?? 0) - (a.severity ?? 0);

const worstOf = (results: Result[]): Result | undefined => results.filter(isJudged).sort(worstFirst)[0];

const versionsOf = (results: Result[]): string[] => [...new Set(results.flatMap(({ version }) => version ?? []))];

/** What a version puts out, and how well it does, go with it. Its inputs are the next version's too. */
function belongsToVersion({ check, subject }: Result): boolean {
  const { layer, subject: kind } = CHECKS[check];
  if (layer !== 1) return layer !== 3;
  return check === 'score_sum' || (kind === 'column' && subject?.split(':')[0] === SCORE);
}

function breaching(key: string, since: Day, rowsFrom: Day, results: Result[]): Signal {
  const breach = worstOf(results) as Result;
  return { key, since, rowsFrom, breach, versions: versionsOf(results.filter(isBreach)), latest: breach, calmDays: 0 };
}

/** Silence is no recovery: a signal that could not be judged stays as it is. One that is no longer watched grows calm. */
function advance(signal: Signal, results: Result[], dayWasJudged: boolean): Signal | { ended: Signal } {
  if (results.some(isBreach)) return breaching(signal.key, signal.since, signal.rowsFrom, results);
  const latest = worstOf(results);
  if (!latest && (results.length > 0 || !dayWasJudged)) return signal;
  const calm = !latest || isCalm(latest);
  const next = { ...signal, latest: latest ?? signal.latest, calmDays: calm ? signal.calmDays + 1 : 0 };
  if (latest?.version !== undefined && signal.versions.length > 0 && belongsToVersion(latest)) {
    const [present, judged] = [versionsOf(results), versionsOf(results.filter(isJudged))];
    const remaining = signal.versions.filter((version) => present.includes(version));
    if (remaining.some((version) => !judged.includes(version))) return signal;
    if (remaining.length === 0 && calm && judged.length === present.length)
      return { ended: { ...next, supersededBy: latest.version } };
  }
  return signal.lapsed || next.calmDays >= calmDaysNeeded(signal.breach) ? { ended: next } : next;
}

/**
 * Moves the open signals on by one day. Late rows and labels can erase a breach that people were `told` of. Such a
 * signal keeps its age, and needs only to be near its limit, or it would close and open again for ever.
 */
export function advanceSignals(
  before: readonly Signal[],
  { day, blocked, results }: DayResults,
  told: readonly Signal[] = [],
): SignalChanges {
  const checks = new Set([...before, ...told].map(({ breach }) => breach.check));
  for (const result of results) if (isBreach(result)) checks.add(result.check);
  const bySignal = groupsByKey(
    results.filter(({ check }) => checks.has(check)),
    signalKey,
  );
  const changes: SignalChanges = { open: [], started: [], ended: [] };

  for (const signal of before) {
    const next = advance(signal, bySignal.get(signal.key) ?? [], results.length > 0 && !blocked);
    if ('ended' in next) changes.ended.push(next.ended);
    else changes.open.push(next);
    bySignal.delete(signal.key);
  }
  for (const [key, own] of bySignal) {
    const latest = worstOf(own);
    if (!latest) continue;
    const known = told.find((signal) => signal.key === key);
    if (known && isBreach(latest)) changes.open.push(breaching(key, known.since, known.rowsFrom, own));
    else if (known && !known.lapsed && !isCalm(latest)) changes.open.push({ ...known, latest, calmDays: 0 });
    // Broken data outranks drift: what is measured on a blocked batch opens nothing of its own.
    else if (isBreach(latest) && !(blocked && CHECKS[latest.check].layer > 1))
      changes.started.push(breaching(key, day, latest.from, own));
  }
  changes.open.push(...changes.started);
  return changes;
}
