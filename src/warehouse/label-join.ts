import { asText, type Field } from './fields.js';
import type { Inspected, LabelFields } from './inspect.js';
import { taskSql } from './task-sql.js';
import { asInstant } from './time.js';

export interface LabelJoin {
  /** Expressions over the predictions that the join needs, by alias. */
  needs: Record<string, string>;
  /** Adds `y` to the relation `scored`. Absent when `needs` already has it. */
  select?: string;
}

/** Whether an event fell within the delay after the prediction. An event with only a date may be on the same day. */
function withinDelay(source: Inspected, event: Field, predictedAt: string): string {
  const at = asInstant(source.engine.dialect, event, source.zones);
  const after = event.kind === 'date' ? `${at} + interval '1' day > ${predictedAt}` : `${at} >= ${predictedAt}`;
  return `${after} and ${at} <= ${predictedAt} + interval '${source.model.labels?.delayDays}' day`;
}

export function labelJoin(source: Inspected): LabelJoin {
  const { model, time, zones } = source;
  const { dialect } = source.engine;
  const { relation, keys, value, isEvent } = source.labels as LabelFields;
  const task = taskSql(model, dialect);
  const predictedAt = time && asInstant(dialect, time, zones);
  const happened = (at: string): string => (predictedAt ? withinDelay(source, value, at) : `${value.sql} is not null`);
  if (!relation) {
    return { needs: { y: isEvent ? `case when ${happened(predictedAt ?? '')} then 1 else 0 end` : task.read(value) } };
  }

  const pairs = keys.map(({ prediction, label }) =>
    prediction.kind === label.kind && label.kind !== 'other'
      ? [prediction.sql, label.sql]
      : [asText(dialect, prediction), asText(dialect, label)],
  );
  const needs = Object.fromEntries(pairs.map(([prediction], index) => [`k${index}`, prediction as string]));
  if (isEvent && predictedAt) needs.predicted_at = predictedAt;
  const names = Object.keys(needs);
  const matches = pairs.map(([, label], index) => `${label} = s.k${index}`);
  const label = task.read(value);
  // Grouping makes repeated labels count once. Without "distinct", PostgreSQL hashes the whole table of labels.
  const found = `select ${names.map((name) => `s.${name}`)},
      ${isEvent ? '1' : `case when min(${label}) < max(${label}) then ${task.invalid} else min(${label}) end`} as y
    from (select distinct ${names} from scored) s join ${relation} on ${[...matches, ...(isEvent ? [happened('s.predicted_at')] : [])].join(' and ')}
    group by ${names.map((name) => `s.${name}`)}`;
  const select = `select scored.*, ${isEvent ? 'coalesce(found.y, 0)' : 'found.y'} as y
    from scored left join (${found}) found on ${names.map((name) => `found.${name} = scored.${name}`).join(' and ')}`;
  return { needs, select };
}
