import type { Model } from '../config/model.js';
import { total } from '../stats/arrays.js';
import type { DaySummary, Fingerprint, TotalsByVersion } from '../store/fingerprints.js';
import type { Totals } from '../warehouse/totals.js';
import { digestOf } from './shape.js';

// Sums of doubles differ in their last digits with the order of the rows.
const close = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-11 * Math.max(Math.abs(a), Math.abs(b), 100);

function agree(
  before: TotalsByVersion,
  fresh: TotalsByVersion,
  same: (before: Totals, fresh: Totals) => boolean,
): boolean {
  return (
    before.length === fresh.length &&
    fresh.every(([version, totals], index) => before[index]?.[0] === version && same(before[index][1], totals))
  );
}

const covers = (before: Record<string, number> = {}, fresh: Record<string, number> = {}): boolean =>
  Object.entries(fresh).every(([name, sum]) => close(before[name] ?? Number.NaN, sum));

/** The sum of a lost column is NaN, which the store gives back as null. */
const unchanged = (before: Record<string, number> = {}, fresh: Record<string, number> = {}): boolean =>
  Object.entries(fresh).every(
    ([key, sum]) => !Number.isFinite(sum) || !Object.hasOwn(before, key) || close(before[key] ?? Number.NaN, sum),
  );

/** A column that is new to the configuration, or that has been dropped since, does not rewrite a day. One that is back does. */
export function sameRows(before: TotalsByVersion, fresh: TotalsByVersion): boolean {
  const sameColumns = (a: Totals, b: Totals): boolean =>
    unchanged(a.sums, b.sums) && unchanged(a.values, b.values) && unchanged(a.segments, b.segments);
  return agree(before, fresh, (a, b) => a.rows === b.rows && a.decisions === b.decisions && sameColumns(a, b));
}

/** The totals of the same rows, with the columns of both and the outcomes of `labelled`. */
export function withNewColumns(
  before: TotalsByVersion,
  fresh: TotalsByVersion,
  labelled: TotalsByVersion,
): TotalsByVersion {
  return before.map(([version, had], index) => {
    const found = fresh[index]?.[1];
    const both = (group: 'sums' | 'values' | 'segments'): Record<string, number> => ({
      ...found?.[group],
      ...had[group],
    });
    const { outcomes } = labelled[index]?.[1] ?? {};
    return [version, { ...had, sums: both('sums'), values: both('values'), segments: both('segments'), outcomes }];
  });
}

export function sameLabels(before: TotalsByVersion, fresh: TotalsByVersion): boolean {
  return agree(before, fresh, (a, b) => covers(a.outcomes, b.outcomes));
}

/** Whether a day has fewer rows or labels than it had. In a table of positives, every row has a label and only events count. */
export function hasShrunk({ task, labels }: Model, before: TotalsByVersion, fresh: TotalsByVersion): boolean {
  const counted = labels?.eventTime ? 'digest' : task === 'regression' ? 'labelled' : 'given';
  const measures = [({ rows }: Totals) => rows, ({ outcomes }: Totals) => outcomes?.[counted] ?? 0];
  return measures.some((measure) => {
    const sum = (versions: TotalsByVersion): number => total(versions.map(([, totals]) => measure(totals)));
    return sum(fresh) < sum(before);
  });
}

/** What a day's rows sum to now, and the circumstances of reading them. */
export interface Look extends Pick<DaySummary, 'provisional' | 'feedEndsEarly'> {
  totals: TotalsByVersion;
  mature: boolean;
  lost: string[];
  /** A column that has been dropped since counts as a change. */
  heedsLost: boolean;
}

/** A day keeps its stamp for as long as its rows and labels sum to the same. */
export function nextSummary(old: DaySummary | undefined, known: TotalsByVersion, look: Look): Omit<Fingerprint, 'day'> {
  const { totals, mature, lost, provisional, feedEndsEarly } = look;
  const rowsKept = old && sameRows(known, totals) && !(look.heedsLost && lost.length > 0);
  const labelsKept = old?.stamp.labels !== null && sameLabels(known, totals) && old?.feedEndsEarly === feedEndsEarly;
  if (rowsKept && (!mature || labelsKept))
    return { summary: { ...old, provisional }, totals: withNewColumns(known, totals, known) };
  const stamp = {
    rows: rowsKept
      ? old.stamp.rows
      : digestOf([totals.map(([version, { outcomes, ...sums }]) => [version, sums]), lost]),
    labels: mature ? digestOf([totals.map(([, { outcomes }]) => outcomes), feedEndsEarly]) : null,
  };
  return { summary: { stamp, versions: totals.map(([version]) => version), provisional, feedEndsEarly }, totals };
}
