import { binsAt, type Layout } from '../profile/layout.js';
import { binning, edgesAt, levelSql } from './bin-sql.js';
import { asText } from './fields.js';
import type { Inspected } from './inspect.js';
import { listSql } from './payloads.js';
import { categoryField } from './rows.js';
import { taskSql } from './task-sql.js';

export interface SampleRequest {
  relation: string;
  columns: number[];
  labels: boolean;
  /** The rows that each day has. */
  rows: number[];
  /** The most to take from one day. */
  most: number;
}

/** One payload for each day, as its `cell`: row after row of buckets, each row followed by its outcome. */
export function sampleSql(
  source: Inspected,
  layout: Layout,
  { relation, columns, labels, rows, most }: SampleRequest,
): string {
  const { dialect } = source.engine;
  const task = taskSql(source.model, dialect);
  const buckets = columns.map((index) => {
    if (binsAt(layout, index).type === 'numeric')
      return dialect.bucket(`c${index}`, binning(index, edgesAt(layout, index)).edges);
    const text = asText(dialect, categoryField(source, index));
    return `case when ${text} is not null then 1 + ${levelSql(dialect, layout, index, text)} end`;
  });
  const outcome = labels
    ? `case when ${task.usable} and abs(${task.outcome}) < 1e300 then ${task.outcome} end`
    : 'null';
  // Aiming under the cap leaves it rarely reached, so the sample stays a fair one.
  const rates = rows.flatMap((count, day) =>
    count > most ? `when ${day} then ${((0.95 * most) / count).toExponential(6)}` : [],
  );
  const picked =
    rates.length === 0
      ? relation
      : `(select * from (select *, row_number() over (partition by d) as place from ${relation}
          where random() < cast(case d ${rates.join(' ')} else 1 end as ${dialect.double})) drawn where place <= ${most}) picked`;
  return `select d as cell, 0 as col, ${dialect.list(listSql(dialect, [...buckets, outcome]))} as payload from ${picked} group by 1`;
}
