import { addDays, type Day, eachDay, type Span } from '../days/days.js';
import { needsMatureLabels } from '../measures/registry.js';
import { type Result, signalKey } from './result.js';
import { advanceSignals, type DayResults, type Signal, type SignalChanges } from './signals.js';

export interface ReplayStart {
  /** The signals that were open on the eve of the first day. */
  open?: Signal[];
  /** What people last heard was open, and the last day that had been judged then. */
  told?: { signals: Signal[]; through: Day };
  /** The labels cannot be read, so the signals on them stand as they were told. */
  withoutLabels?: boolean;
}

/** How things stand once a day has been judged. */
export interface ReplayedDay<Judged extends DayResults = DayResults> extends SignalChanges {
  verdict: Judged;
}

/** Each day is judged only when it is asked for, so that a year's results are never held at once. */
export function* verdictsOver<Judged>(span: Span, judge: (day: Day) => Judged): Generator<Judged> {
  for (const day of eachDay(span)) yield judge(day);
}

/**
 * The one path from verdicts, in order, to signals. It can start from any day's open signals and gives the same, so a
 * day that has changed is dealt with by replaying from it.
 */
export function* replayDays<Judged extends DayResults>(
  verdicts: Iterable<Judged>,
  { open: onEve = [], told, withoutLabels = false }: ReplayStart = {},
): Generator<ReplayedDay<Judged>> {
  const isHeld = ({ breach }: Signal): boolean => withoutLabels && needsMatureLabels(breach.check);
  const held = told?.signals.filter(isHeld) ?? [];
  // A broken batch is either repaired or not, so it is never near its limit.
  const toldOf = (day: Day): Signal[] | undefined =>
    told?.signals.filter(
      (signal) => signal.since <= day && day <= addDays(told.through, 1) && !signal.breach.blocks && !isHeld(signal),
    );
  let open = onEve.filter((signal) => !isHeld(signal));
  for (const verdict of verdicts) {
    const changes = advanceSignals(open, verdict, toldOf(verdict.day));
    open = changes.open;
    yield { ...changes, open: [...open, ...held], verdict };
  }
}

/** The day's breaches, on every span and version, that belong to an open signal. */
export function breachesOn({ verdict, open }: ReplayedDay): Result[] {
  const keys = new Set(open.map(({ key }) => key));
  return verdict.results.filter((result) => result.status === 'breach' && keys.has(signalKey(result)));
}
