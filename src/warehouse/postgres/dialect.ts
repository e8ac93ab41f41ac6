import pg from 'pg';
import type { Binning, Dialect } from '../engine.js';
import { chunks } from '../sql-text.js';

const NUMBER = String.raw`^\s*[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,2})?\s*$`;
// More than any column has buckets. One integer key hashes faster than two.
const BUCKETS = 4096;
// Each grouping set handles every key of its query, so wide queries slow down.
const COLUMNS_PER_PASS = 7;

const quote = (value: string): string => pg.escapeLiteral(value).trim();
const bucket = (value: string, edges: number[]): string => `width_bucket(${value}, '{${edges}}'::float8[])`;

function histogram(cell: string, columns: Binning[]): string {
  const keys = columns.map(({ index }) => `k${index}`);
  const binned = columns.map(
    ({ value, edges }, at) => `(${cell})::int8 * ${BUCKETS} + ${bucket(value, edges)} as ${keys[at]}`,
  );
  const column = `case ${columns.map(({ index }) => `when k${index} is not null then ${index}`).join(' ')} end`;
  return `select k / ${BUCKETS} as cell, col, string_agg(k % ${BUCKETS} || ',' || n, ',') as payload
    from (select ${column} as col, coalesce(${keys}) as k, count(*) as n
      from (select ${binned.join(', ')} from r) binned group by grouping sets (${keys})) counted
    where k is not null group by 1, 2`;
}

export const postgresDialect: Dialect = {
  double: 'float8',
  text: 'text',
  materialized: 'materialized',
  quote,
  spellFraction: (number) => `cast(${number} as text)`,
  parseTimestamp: (text) => `cast(${text} as timestamp)`,
  parseInstant: (text) => `cast(${text} as timestamptz)`,
  parseNumber: (text) => `case when ${text} ~ ${quote(NUMBER)} then (${text})::float8 end`,
  matches: (text, pattern) => `${text} ~ ${pattern}`,
  inZone: (timestamp, zone) => `(${timestamp} at time zone ${quote(zone)})`,
  epochSeconds: (instant) => `extract(epoch from ${instant})`,
  md5: (text) => `md5(${text})`,
  hash: (text) => `hashtext(${text})`,
  list: (text) => `string_agg(${text}, ',')`,
  bucket,
  histograms: (cell, columns) => chunks(columns, COLUMNS_PER_PASS).map((pass) => histogram(cell, pass)),
};
