import { setImmediate as letOthersRun } from 'node:timers/promises';
import { judgeDay } from '../alerts/judge.js';
import { type Result, signalKey } from '../alerts/result.js';
import { type Day, eachDay, type Span } from '../days/days.js';
import { diagnose, movedOnBatch } from '../explain/diagnose.js';
import type { Diagnosis } from '../explain/findings.js';
import { hasKey, isBreaching } from '../incidents/findings.js';
import { advanceSignals, afterRevision, type Signal, withAges } from '../incidents/signals.js';
import { advanceStanding, type Standing } from '../incidents/standing.js';
import type { Timeline } from '../measures/timeline.js';
import { type PackedVerdict, packVerdict } from '../store/verdicts.js';

/** How things stand after some days have been judged in order. */
export interface Replayed {
  open: Signal[];
  recovered: Signal[];
  standing: Standing;
  diagnosis?: Diagnosis;
  verdicts: PackedVerdict[];
  blockedDays: Day[];
}

export interface ReplayStart extends Pick<Replayed, 'open' | 'standing' | 'diagnosis'> {
  /** Those that were open the day before, whether or not they have lapsed since. */
  openOnEve: Signal[];
  /** Signals on labels that cannot be read. They only bear on the diagnosis. */
  held: Signal[];
  /** What the thread was last told is open, if the days are being judged again on changed data. */
  told: Signal[];
}

export async function replayDays(
  timeline: Timeline,
  days: Span,
  { openOnEve, held, told, ...start }: ReplayStart,
  stopping: AbortSignal,
): Promise<Replayed> {
  const replayed: Replayed = { ...start, recovered: [], verdicts: [], blockedDays: [] };
  // Of the last day that had any: between monthly batches, that is not the last day judged.
  let breached: { day: Day; breaches: Result[]; folded: Result[] } | undefined;
  for (const day of eachDay(days)) {
    await letOthersRun(undefined, { signal: stopping });
    const verdict = judgeDay(timeline, day);
    const { open, recovered } = advanceSignals(replayed.open, verdict);
    replayed.open = day === days.from ? withAges(open, openOnEve) : open;
    if (day === days.to) replayed.open = afterRevision(replayed.open, told, verdict);
    replayed.recovered.push(...recovered);
    replayed.standing = advanceStanding(replayed.standing, timeline.model, verdict);
    replayed.verdicts.push(packVerdict(verdict, replayed.open));
    if (verdict.blocked) replayed.blockedDays.push(day);

    const isOpen = (result: Result): boolean => hasKey(open, signalKey(result));
    const breaches = verdict.results.filter((result) => result.status === 'breach' && isOpen(result));
    if (breaches.length > 0)
      breached = { day, breaches, folded: movedOnBatch(verdict).filter((result) => !isOpen(result)) };
  }
  const breaches = [
    ...(replayed.open.length > 0 ? (breached?.breaches ?? []) : []),
    ...held.filter(isBreaching).map(({ latest }) => latest),
  ];
  // The labels behind a held signal were read before the outage.
  if (breaches.length > 0)
    replayed.diagnosis = {
      ...diagnose({ ...timeline, labelFailure: undefined }, breaches, breached?.day ?? days.to),
      folded: breached?.folded,
    };
  return replayed;
}
