import { hash } from 'node:crypto';
import type { Feature, Model, ReferenceSpec, Source } from '../config/model.js';
import { addDays, type Day, lastCompleteDay } from '../days/days.js';
import { memo } from '../plumbing/memo.js';
import type { StoredSpec } from '../store/references.js';
import { columnRoles } from '../warehouse/rows.js';
import type { Totals } from '../warehouse/totals.js';
import type { RunOptions } from './sources.js';

export const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 20);

// The warehouse's address is left out: it holds a secret, and a failover must not discard the history.
function describePlace(source: Source): string {
  if (source.kind === 'file') return JSON.stringify({ ...source });
  return source.kind === 'table'
    ? `${source.warehouse.name}: ${source.table}`
    : `${source.warehouse.name}: SQL ${digestOf(source.sql)}`;
}

function describeSource(source: Source | undefined): string | undefined {
  if (!source) return undefined;
  const { where, columns, ...place } = source;
  if (!where && !columns) return describePlace(place);
  return `${describePlace(place)}, rows ${digestOf([where, Object.entries(columns ?? {}).sort()])}`;
}

export const storedSpec = ({ span, source }: ReferenceSpec): StoredSpec => ({ span, source: describeSource(source) });

/** Marks a shape that leaves features and segments out. The first release hashed those in too. */
const BY_COLUMN = 'rows ';

export const isByColumn = (shape: string): boolean => shape.startsWith(BY_COLUMN);

export function rowSettings({ task, timezone, predictions: p, labels }: Model): unknown[] {
  return [
    task,
    timezone,
    [describeSource(p.source), p.id, p.time, p.timeZone, p.outputs, p.cutoff, p.decision, p.version],
    labels && [
      describeSource(labels.source),
      labels.join,
      labels.label,
      labels.eventTime,
      labels.positive,
      labels.eventTime && labels.delayDays,
    ],
  ];
}

export const featureSettings = ({ name, type, sql, range, marked = false }: Feature): string =>
  JSON.stringify([name, type, sql, range, marked]);

/** Identifies what decides a day's rows, scores and labels, so that an edited configuration never merges unlike counts. */
export const shapeOf = (model: Model): string => BY_COLUMN + digestOf(rowSettings(model));

/** By name, what identifies each feature's counts. A feature that is defined anew is another column. */
export const featureKeys = memo(
  ({ features }: Model) =>
    new Map(features.map((feature) => [feature.name, digestOf(featureSettings(feature)).slice(0, 12)])),
);

/** A segment on a computed feature follows that feature's SQL. */
export const segmentKey = ({ features }: Model, column: string): string =>
  digestOf([column, features.find(({ name }) => name === column)?.sql]);

/** Files the sums of some `columns` under their keys. A column that the source has lost sums to NaN. */
export function keyedTotals(model: Model, columns: number[], totals: Totals): Totals {
  const roles = columnRoles(model);
  const names = columns.map((index) => roles[index]?.name as string);
  const own = (sums: Record<string, number> = {}, name: string): number =>
    Object.hasOwn(sums, name) ? (sums[name] as number) : Number.NaN;
  const keyed = (sums: Record<string, number>, some: string[]): Record<string, number> =>
    Object.fromEntries(some.map((name) => [featureKeys(model).get(name) ?? name, own(sums, name)]));
  const segments = columns.length === roles.length ? model.segments.filter((name) => !names.includes(name)) : [];
  return {
    ...totals,
    sums: keyed(totals.sums, names),
    values: keyed(
      totals.values,
      names.filter((name) => Object.hasOwn(totals.values, name)),
    ),
    segments: keyed(totals.segments, segments),
  };
}

/** The last day whose labels are mature, if there are any to read. */
export function matureThrough(model: Model, { now, labelFailure }: RunOptions): Day | undefined {
  if (!model.labels || labelFailure !== undefined) return undefined;
  return addDays(lastCompleteDay(now, model), -model.labels.delayDays);
}
