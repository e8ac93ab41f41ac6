import { LIMITS } from '../config/limits.js';
import {
  binCount,
  binsAt,
  type CategoryBins,
  LARGEST_VALUE,
  type Layout,
  type NumericBins,
} from '../profile/layout.js';
import { nextUp } from '../stats/next-up.js';
import type { Binning, Dialect } from './engine.js';
import { asText } from './fields.js';
import type { Inspected } from './inspect.js';
import { categoryField, columnRoles } from './rows.js';
import { chunks, positionCase } from './sql-text.js';
import { taskSql } from './task-sql.js';

// Grouping by several small categories at once costs little more than grouping by one.
const MOST_COMBINATIONS = 2000;
const KEY_LENGTH = 16;
export const NAME_LENGTH = 60;

/** Two more edges put NaN and the infinities in outer buckets of their own, so bucket `i + 1` is bin `i`. */
export function binning(index: number, edges: number[]): Binning {
  return { index, value: `c${index}`, edges: [nextUp(-LARGEST_VALUE), ...edges, LARGEST_VALUE] };
}

export const edgesAt = (layout: Layout, index: number): number[] => (binsAt(layout, index) as NumericBins).edges;

export function levelKeySql(dialect: Dialect, salt: string, text: string): string {
  return `substr(${dialect.md5(`${dialect.quote(salt)} || ${text}`)}, 1, ${KEY_LENGTH})`;
}

function levelSql(dialect: Dialect, layout: Layout, index: number, text: string): string {
  const { levels } = binsAt(layout, index) as CategoryBins;
  return positionCase(
    levelKeySql(dialect, layout.salt, text),
    levels.map(({ key }) => dialect.quote(key)),
  );
}

function packs(layout: Layout, columns: number[]): number[][] {
  const packed: number[][] = [];
  let combinations = Number.POSITIVE_INFINITY;
  for (const index of columns) {
    const levels = binCount(binsAt(layout, index));
    const size = levels > LIMITS.categoryLevels ? MOST_COMBINATIONS : levels;
    if (combinations * size > MOST_COMBINATIONS) {
      packed.push([]);
      combinations = 1;
    }
    packed.at(-1)?.push(index);
    combinations *= size;
  }
  return packed;
}

/** Like the dialect's histograms, with an `example` of the values outside the levels. Values are hashed after counting. */
export function categorySql(source: Inspected, layout: Layout, columns: number[], oneCell: boolean): string[] {
  const { dialect } = source.engine;
  const roles = columnRoles(source.model);
  const text = (value: string): string => `cast(${value} as ${dialect.text})`;
  return packs(layout, columns).map((pack) => {
    const byColumn = (value: (index: number) => string): string =>
      `case col ${pack.map((index) => `when ${index} then ${value(index)}`).join(' ')} end`;
    const keys = [...(oneCell ? [] : ['cell']), ...pack.map((index) => `c${index}`)];
    const shownBin = byColumn((index) => String(roles[index]?.sensitive ? -1 : binCount(binsAt(layout, index))));
    return `select cell, col, ${dialect.list(`${text('bucket')} || ',' || ${text('n')}`)} as payload, max(example) as example
      from (select cell, col, bucket, sum(n) as n,
          max(case when bucket = ${shownBin} and n >= ${LIMITS.rowsToShowValue} then substr(v, 1, ${NAME_LENGTH}) end) as example
        from (select cell, col, v, n, 1 + ${byColumn((index) => levelSql(dialect, layout, index, 'v'))} as bucket
          from (select cell, col, ${byColumn((index) => asText(dialect, categoryField(source, index)))} as v, sum(n) as n
            from (select ${oneCell ? '0 as cell, ' : ''}${keys}, count(*) as n from r group by ${keys}) combinations
            cross join (values ${pack.map((index) => `(${index})`)}) cols (col) group by 1, 2, 3) by_value
          where v is not null) binned
        group by 1, 2, 3) counted
      group by 1, 2`;
  });
}

export interface SampleRequest {
  relation: string;
  columns: number[];
  labels: boolean;
  /** The rows that each cell has. */
  rows: number[];
  /** The most to take from one cell. */
  most: number;
}

/** One payload for each cell: a list of rows, each a JSON array of its buckets, predicted class and outcome. */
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
  const fields = [...buckets, 'h', outcome].map((value) => `coalesce(cast(${value} as ${dialect.text}), 'null')`);
  // A function takes at most 100 arguments in PostgreSQL, and few more in Trino.
  const joined = chunks(fields, 90).map((some) => `concat_ws(',', ${some.join(', ')})`);
  // Aiming under the cap leaves it rarely reached, so the sample stays a fair one.
  const rates = rows.flatMap((count, cell) =>
    count > most ? `when ${cell} then ${((0.95 * most) / count).toExponential(6)}` : [],
  );
  const picked =
    rates.length === 0
      ? relation
      : `(select * from (select *, row_number() over (partition by cell) as place from ${relation}
          where random() < cast(case cell ${rates.join(' ')} else 1 end as ${dialect.double})) drawn where place <= ${most}) picked`;
  return `select cell, 0 as col, ${dialect.list(`concat_ws(',', ${joined.join(', ')})`)} as payload from ${picked} group by 1`;
}
