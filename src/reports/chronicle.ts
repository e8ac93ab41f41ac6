import { setImmediate as letOthersRun } from 'node:timers/promises';
import { type Account, accountOf } from '../account/account.js';
import { fullLength, isWorstOfMany, pointOf, speaksBefore } from '../account/history.js';
import type { Ledger, LedgerDay } from '../account/ledger.js';
import { replayLedger } from '../account/replay.js';
import { type Result, signalKey } from '../alerts/result.js';
import { type Day, type Span, spanLength } from '../days/days.js';
import type { RunOptions } from '../history/sources.js';
import type { Timeline } from '../measures/timeline.js';
import type { Trace } from '../messages/html/report-data.js';
import { cached } from '../plumbing/memo.js';
import { type Episode, unattended } from './unattended.js';

export interface ChronicleDay {
  day: Day;
  blocked: boolean;
  account: Pick<Account, 'health' | 'findings' | 'measures' | 'moved'>;
}

/** What a replay leaves behind for a report. */
export interface Chronicle {
  days: ChronicleDay[];
  /** Of the last day. */
  ledger: Ledger | undefined;
  incidents: Episode[];
  traces: Trace[];
}

// Hundreds of columns pass their checks every day. One is traced from this long before it first breaches.
const LEAD_UP_DAYS = 14;

/** The account's history, but whole and for every signal. A batch that is judged again replaces its point. */
function tracer(): { follow(replayed: LedgerDay): void; traces(): Trace[] } {
  const points = new Map<string, Map<Day, Result>>();
  const breached = new Set<string>();
  let recent: Result[][] = [];

  function note(results: Result[]): void {
    const today = new Set<Result>();
    for (const result of results) {
      if (result.value === null || (result.rows === 0 && result.status !== 'breach')) continue;
      const trace = cached(points, signalKey(result) + fullLength(result), () => new Map());
      const [day] = pointOf(result);
      const other = trace.get(day);
      if (other && today.has(other) && !speaksBefore(result, other)) continue;
      trace.set(day, result);
      today.add(result);
    }
  }

  return {
    follow({ verdict: { results }, started }) {
      const fresh = started.map(({ key }) => key).filter((key) => !breached.has(key));
      for (const key of fresh) breached.add(key);
      if (fresh.length > 0) for (const day of recent) note(day.filter((result) => fresh.includes(signalKey(result))));
      note(results.filter((result) => !isWorstOfMany(result.check) || breached.has(signalKey(result))));
      recent = [...recent.slice(1 - LEAD_UP_DAYS), results];
    },
    traces: () => [...points.values()].map((trace) => [...trace.values()] as Trace),
  };
}

export async function chronicleOf(timeline: Timeline, span: Span, { onProgress }: RunOptions): Promise<Chronicle> {
  const [threads, measured] = [unattended(timeline.model), tracer()];
  const days: ChronicleDay[] = [];
  let last: LedgerDay | undefined;
  for (last of replayLedger(timeline, span)) {
    threads.follow(last);
    measured.follow(last);
    const { health, findings, measures, moved } = accountOf(timeline.model, last.brief);
    days.push({ day: last.verdict.day, blocked: last.verdict.blocked, account: { health, findings, measures, moved } });
    onProgress?.({ doing: 'Replaying days', done: days.length, total: spanLength(span) });
    await letOthersRun();
  }
  return { days, ledger: last?.ledger(), incidents: threads.episodes, traces: measured.traces() };
}
