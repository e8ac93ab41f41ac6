import type { CheckId } from '../config/catalog.js';
import type { DatedSpan, Day } from '../days/days.js';

export type Status = 'ok' | 'watch' | 'breach' | 'pending' | 'not_evaluable' | 'error';

/** What is being watched. */
export interface SignalName {
  check: CheckId;
  subject: string | null;
  /** The model version, where the predictions have a version column. */
  version?: string;
  segment?: { column: string; value: string };
}

export interface Result extends SignalName, DatedSpan {
  rows: number;
  value: number | null;
  status: Status;
  /** One plain sentence, present unless the status is `ok`. It may quote warehouse values: escape it. */
  reason?: string;
  /** What was expected: the reference's value, or the usual one where a limit follows the history. */
  baseline?: number;
  /** A 95% interval for the value. */
  interval?: [number, number];
  /** The limit that applied to this span. Absent for measures that are shown but do not alert. */
  limit?: { side: 'above' | 'below'; value: number };
  /** The id of the threshold that set the limit. */
  threshold?: string;
  /** How far the value has gone from its baseline: 0 is not at all, 1 is to the limit, 2 is twice as far. */
  severity?: number;
  /** The range that a breach of a built-in limit was expected in, and the weekday if that is particular to it. */
  usual?: { low: number; high: number; on?: string };
  /** Why a `watch` is nothing to worry about. Only `moved` is worth a line in the digest. */
  excuse?: 'moved' | 'chance' | 'planned' | 'explained' | 'reference';
  /** This finding blocks its batch. */
  blocks?: true;
}

/** Everything that became known when one day was complete. */
export interface Verdict {
  day: Day;
  /** The day's batch is broken. Findings of layers 2 to 5 then fold under the ones that have `blocks`. */
  blocked: boolean;
  /** The results that raise and clear alerts: the day, the trailing spans, and the spans whose labels matured. */
  results: Result[];
  /** Every check on the model's `window` that ended on this day, and layer 5 on the one that matured on it. */
  windows: Result[];
}

/** One fault is one signal, whichever versions of the model show it. */
export function signalKey({ check, subject, segment }: SignalName): string {
  return JSON.stringify([check, subject, segment?.column, segment?.value]);
}

/** Whether a result makes its model one to watch. Otherwise a small, healthy model would never be called fine. */
export const isWorthWatching = ({ status, threshold, excuse }: Result): boolean =>
  status === 'watch' && threshold !== undefined && !excuse;

/** Under this, a signal is calm. A value that hovers at its limit must not alert on every crossing. */
export const CALM_SEVERITY = 0.7;

export const isJudged = ({ status }: Result): boolean => ['ok', 'watch', 'breach'].includes(status);

/** Worst first. */
export const bySeverity = (a: Result, b: Result): number => (b.severity ?? 0) - (a.severity ?? 0);
