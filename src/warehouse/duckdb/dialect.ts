import { nextDown } from '../../stats/next-up.js';
import type { Binning, Dialect } from '../engine.js';
import { double, searchCase, standardQuote } from '../sql-text.js';

function histogram(cell: string, columns: Binning[]): string {
  // DuckDB's bins are closed on the right, and it adds a last one for whatever lies past the edges.
  const counts = columns.map(({ value, edges }) => {
    const ends = `cast(${standardQuote(`[${edges.map(nextDown)}]`)} as double[])`;
    return `map_values(histogram(${value}, ${ends}) filter (where not isnan(${value})))`;
  });
  return `select cell, col, string_agg(bucket || ',' || n, ',') as payload
    from (select cell, col, unnest(range(len(counts))) as bucket, unnest(counts) as n
      from (select cell, unnest([${columns.map(({ index }) => index)}]) as col, unnest(lists) as counts
        from (select ${cell} as cell, [${counts.join(', ')}] as lists from r group by 1)))
    where n > 0 group by 1, 2`;
}

export const duckDbDialect: Dialect = {
  double: 'double',
  text: 'varchar',
  materialized: 'materialized',
  quote: standardQuote,
  parseNumber: (text) => `try_cast(${text} as double)`,
  matches: (text, pattern) => `regexp_matches(${text}, ${pattern})`,
  inZone: (timestamp, zone) => `(${timestamp} at time zone ${standardQuote(zone)})`,
  epochSeconds: (instant) => `extract(epoch from ${instant})`,
  md5: (text) => `md5(${text})`,
  hash: (text) => `(case when ${text} is not null then hash(${text}) >> 32 end)`,
  list: (text) => `string_agg(${text}, ',')`,
  bucket: (value, edges) => `case when ${value} is not null then ${searchCase(value, edges.map(double))} end`,
  histograms: (cell, columns) => (columns.length > 0 ? [histogram(cell, columns)] : []),
};
