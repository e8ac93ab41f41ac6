import type { Model } from '../config/model.js';
import { type Day, spanLength, spanOfDays } from '../days/days.js';
import type { TopUp } from '../profile/shelving.js';
import { total } from '../stats/arrays.js';
import type { DaySummary } from '../store/fingerprints.js';
import type { Reference } from '../store/references.js';
import type { Totals } from '../warehouse/totals.js';
import { DayRecords, type Lack } from './day-records.js';
import { DaySync } from './day-sync.js';
import { type ByDay, DayReader } from './read-days.js';
import type { Shelves } from './shelves.js';
import type { RunOptions, Sources } from './sources.js';

/**
 * How far to doubt a day that was scanned before. `quick` reads no feature column; `gains` is the same for an
 * old day, whose losses are taken for the warehouse's retention and ignored; `full` also notices features
 * rewritten in place; `gate` also notices a column that has been dropped since.
 */
export type Recheck = 'none' | 'gains' | 'quick' | 'full' | 'gate';

export interface Synced {
  summaries: Map<Day, DaySummary>;
  /** The days whose counts were taken from the store without being compared with the warehouse. */
  trusted: Day[];
}

export interface LiveOptions extends RunOptions {
  matureThrough: Day | undefined;
  recheck: (day: Day) => Recheck;
}

/** A guess at a day's size, from the latest days and the references. */
function usualRows(before: ByDay<Totals>, references: Reference[]): number {
  const recent = [...before.values()].slice(-7).map((versions) => total(versions.map(([, { rows }]) => rows)));
  return Math.max(...recent, ...references.map((reference) => reference.rows / spanLength(reference)));
}

/** Scans the days that are new or changed, and returns what is known of each day in their span. */
export async function syncDays(
  sources: Sources,
  model: Model,
  shelves: Shelves,
  asked: Day[],
  options: LiveOptions,
): Promise<Synced> {
  if (asked.length === 0) return { summaries: new Map(), trusted: [] };
  const days = [...new Set(asked)].sort();
  const reader = new DayReader(sources.warehouses, model, options.matureThrough);
  const records = await DayRecords.open(sources.store, model, shelves, spanOfDays(days));
  const rechecked = (some: Day[], ...kinds: Recheck[]): Day[] =>
    some.filter((day) => kinds.includes(options.recheck(day)));
  const [lacks, topUps] = [new Map<Day, Lack>(), new Map<Day, TopUp>()];
  for (const day of days) {
    const lack = await records.lackOf(day, reader, options.recheck(day) !== 'none');
    if (typeof lack === 'object') topUps.set(day, lack);
    else lacks.set(day, lack);
  }
  const lacking = (lack: Lack): Day[] => days.filter((day) => lacks.has(day) && lacks.get(day) === lack);
  const owingLabels = new Set([...topUps].flatMap(([day, { labels }]) => (labels ? day : [])));
  const counted = days.filter((day) => !lacks.get(day) && !owingLabels.has(day));
  const closing = counted.filter((day) => records.summaries.get(day)?.provisional);
  const closed = counted.filter((day) => !closing.includes(day));

  const trusted = rechecked(closed, 'none');
  if (trusted.length === days.length && topUps.size === 0) return { summaries: records.summaries, trusted };

  const before = await records.totals();
  const rowsPerDay = usualRows(before, shelves.references);
  const sync = new DaySync(sources.store, model, shelves, reader, records, before, rowsPerDay, options);
  const doubted = [
    ...(await sync.failingQuickCheck(rechecked(closed, 'gains', 'quick'))),
    ...rechecked(closed, 'full', 'gate'),
    ...closing,
  ];
  const { changed, unlabelled } = await sync.recheck(doubted, owingLabels);
  for (const day of unlabelled)
    topUps.set(day, { columns: reader.columns(false), sample: false, ...topUps.get(day), labels: true });
  const settled = new Set(rechecked([...closed, ...lacking('bins')], 'none', 'gains'));
  await sync.scan([...lacking('counts'), ...lacking('bins'), ...changed], topUps, settled);
  if (!shelves.reconsider()) return { summaries: records.summaries, trusted };
  return { ...(await syncDays(sources, model, shelves, days, { ...options, recheck: () => 'none' })), trusted };
}
