import { hash } from 'node:crypto';
import type { Model, ReferenceSpec, Source } from '../config/model.js';
import { addDays, type Day, lastCompleteDay } from '../days/days.js';
import type { StoredSpec } from '../store/references.js';
import type { RunOptions } from './sources.js';

export const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 20);

// The warehouse's address is left out: it holds a secret, and a failover must not discard the history.
function describeSource(source: Source | undefined): string | undefined {
  if (!source) return undefined;
  if (source.kind === 'file') return JSON.stringify({ ...source });
  return source.kind === 'table'
    ? `${source.warehouse.name}: ${source.table}`
    : `${source.warehouse.name}: SQL ${digestOf(source.sql)}`;
}

export const storedSpec = ({ span, source }: ReferenceSpec): StoredSpec => ({ span, source: describeSource(source) });

/** Identifies all that decides what a scan counts, so that an edited configuration never merges unlike counts. */
export function shapeOf({ task, timezone, predictions: p, labels, features, segments }: Model): string {
  return digestOf([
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
    features.map(({ name, type, sql, range, sensitive }) => JSON.stringify([name, type, sql, range, sensitive])).sort(),
    segments,
  ]);
}

/** The last day whose labels are mature, if there are any to read. */
export function matureThrough(model: Model, { now, labelFailure }: RunOptions): Day | undefined {
  if (!model.labels || labelFailure !== undefined) return undefined;
  return addDays(lastCompleteDay(now, model), -model.labels.delayDays);
}
