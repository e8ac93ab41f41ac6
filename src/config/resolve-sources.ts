import path from 'node:path';
import { DAY_MS, spanLength } from '../days/days.js';
import { suggest } from './errors.js';
import { LIMITS } from './limits.js';
import type { Labels, Output, Predictions, ReferenceSpec, Source, WarehouseSettings } from './model.js';
import type { Report } from './problems.js';
import { defaultWarehouse, type RawConfig, type RawModel, type RawSource } from './schema.js';

export type SourceResolver = (raw: RawSource, report: Report) => Source | undefined;

export const isWarehouseAddress = (url: string): boolean => /^(postgres|postgresql|trino):\/\//.test(url);

export function warehouseSettings(name: string, raw: RawConfig['warehouses'][string]): WarehouseSettings {
  const { url, connections, timeout } = typeof raw === 'string' ? defaultWarehouse(raw) : raw;
  return { name, url, connections, timeoutMs: timeout };
}

export function resolveWarehouses(config: RawConfig, report: Report): WarehouseSettings[] {
  const warehouses = Object.entries(config.warehouses).map(([name, raw]) => warehouseSettings(name, raw));
  for (const { name, url } of warehouses) {
    if (!isWarehouseAddress(url))
      report(['warehouses', name], 'is not a warehouse address', 'Start it with postgres:// or trino://.');
  }
  return warehouses;
}

export function sourceResolver(
  warehouses: WarehouseSettings[],
  chosen: string | undefined,
  folder: string,
): SourceResolver {
  const names = warehouses.map(({ name }) => name);
  const warehouse = warehouses.find(({ name }) => name === chosen || (chosen === undefined && names.length === 1));
  const locate: SourceResolver = ({ table, sql, file, decimal, date_order, encoding }, report) => {
    const given = [table, sql, file].filter((value) => value !== undefined);
    if (given.length > 1) report([], 'has more than one of table, sql and file', 'Keep one.');
    if (file !== undefined)
      return { kind: 'file', file: path.resolve(folder, file), decimal, dateOrder: date_order, encoding };
    if (decimal ?? date_order) report([decimal ? 'decimal' : 'date_order'], 'is for files', 'Remove it.');
    if (encoding) report(['encoding'], 'is for files', 'Remove it.');
    if (given.length === 0) return undefined;
    if (!warehouse) {
      const add = 'Add one under "warehouses".';
      const choose = `Name it with the model's "warehouse" key. ${suggest(chosen ?? '', names)}`;
      report([], 'has no warehouse to read from', names.length === 0 ? add : choose);
      return { kind: 'file', file: '' };
    }
    if (table !== undefined) return { kind: 'table', table, warehouse };
    return { kind: 'sql', sql: (sql as string).trim().replace(/;$/, ''), warehouse };
  };
  return (raw, report) => {
    const source = locate(raw, report);
    const { where, columns = {} } = raw;
    const names = Object.keys(columns);
    const keys = names.map((name) => name.trim().toLowerCase());
    const repeated = names.find((_, at) => keys.indexOf(keys[at] as string) < at);
    if (repeated) report(['columns', repeated], 'differs from another only in letter case', 'Rename one.');
    const shaping = { ...(where && { where }), ...(names.length > 0 && { columns }) };
    for (const key of source ? [] : Object.keys(shaping))
      report(
        [key],
        'needs a table, sql or file beside it',
        'Add one. The predictions take their own "where" and "columns".',
      );
    return source && { ...source, ...shaping };
  };
}

function resolveOutputs({ task, predictions: { score, prediction, cutoff } }: RawModel, report: Report): Output[] {
  if (cutoff !== undefined && (task !== 'binary' || prediction !== undefined)) {
    report(['cutoff'], 'has no effect here', 'Remove it: it is for binary models without a "prediction" column.');
  }
  if (task === 'regression') {
    if (score !== undefined) report(['score'], 'is not for regression', 'Name the column under "prediction" instead.');
    else if (prediction === undefined)
      report(['prediction'], 'is missing', 'Name the column with the predicted value.');
    return [{ class: null, column: prediction ?? '' }];
  }
  if (task === 'multiclass') {
    if (typeof score === 'object') return Object.entries(score).map(([name, column]) => ({ class: name, column }));
    report(['score'], 'must map each class to its column', 'Write it as { cat: p_cat, dog: p_dog }.');
  } else if (typeof score === 'string') return [{ class: null, column: score }];
  else report(['score'], 'must name one column', 'Name the column with the probability, or set "task: multiclass".');
  return [];
}

export function resolvePredictions(model: RawModel, resolve: SourceResolver, report: Report): Predictions {
  const raw = model.predictions;
  const source = resolve(raw, report);
  if (!source) report([], 'has no source', 'Add one of table, sql and file.');
  return {
    source: source ?? { kind: 'file', file: '' },
    id: [raw.id ?? []].flat(),
    time: raw.time,
    timeZone: raw.time_zone,
    outputs: resolveOutputs(model, report),
    cutoff: raw.cutoff ?? 0.5,
    decision: model.task === 'regression' ? undefined : raw.prediction,
    version: raw.version,
  };
}

export function resolveLabels(
  { labels: raw, task }: RawModel,
  predictions: Predictions,
  resolve: SourceResolver,
  report: Report,
): Labels | undefined {
  if (!raw) return undefined;
  const source = resolve(raw, report);
  const keys = raw.join ?? predictions.id;
  const pairs =
    typeof keys === 'string' || Array.isArray(keys) ? [keys].flat().map((key) => [key, key]) : Object.entries(keys);
  if ((raw.label === undefined) === (raw.event_time === undefined)) {
    report([], 'needs exactly one of label and event_time', 'Use "event_time" only for a table that lists positives.');
  }
  for (const key of ['event_time', 'positive'] as const) {
    if (raw[key] !== undefined && task !== 'binary') report([key], 'is for binary models only', 'Remove it.');
  }
  if (source && pairs.length === 0) {
    report(['join'], 'is missing', 'Name the column that links a label to its prediction, or set predictions.id.');
  }
  if (!source && raw.join !== undefined)
    report(['join'], 'has nothing to join', 'Add a table, sql or file, or remove it.');
  if (source && (source.kind === 'file') !== (predictions.source.kind === 'file')) {
    report([], 'cannot be joined to the predictions', 'Keep both in the warehouse, or both in files.');
  }
  return {
    source,
    join: source
      ? pairs.map(([prediction, label]) => ({ prediction: prediction as string, label: label as string }))
      : [],
    label: raw.label,
    eventTime: raw.event_time,
    positive: raw.positive,
    delayDays: Math.ceil(raw.delay / DAY_MS),
  };
}

export function resolveReference(raw: RawModel['reference'], resolve: SourceResolver, report: Report): ReferenceSpec {
  const source = resolve(raw, report);
  const { from, to } = raw;
  if (from === undefined || to === undefined) {
    if (!source || from !== to) report([], 'needs both from and to', 'Give a period when the model was known to work.');
    return { source };
  }
  if (from > to) report(['to'], 'is before "from"', 'Swap the two days.');
  if (spanLength({ from, to }) > LIMITS.spanDays) report([], 'is too long', `Keep it to ${LIMITS.spanDays} days.`);
  return { source, span: { from, to } };
}
