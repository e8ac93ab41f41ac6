import { type Binning, type Dialect, DRAW_RANGE } from '../engine.js';
import { chunks, standardQuote as quote } from '../sql-text.js';

// An array constructor takes at most 254 arguments, and each pass must compile to one Java method.
const COLUMNS_PER_PASS = 50;

// width_bucket refuses NaN, which the other engines rank above every number.
const bucket = (value: string, edges: number[]): string =>
  `if(is_nan(${value}), ${edges.length}, width_bucket(${value}, cast(json '[${edges}]' as array(double))))`;

function histogram(relation: string, cell: string, columns: Binning[]): string {
  const buckets = columns.map(({ value, edges }) => `coalesce(${bucket(value, edges)}, 0)`);
  return `select cell, col, array_join(array_agg(format('%d,%d', bucket, n)), ',') as payload
    from (select cell, col, bucket, count(*) as n
      from (select ${cell} as cell, array[${buckets.join(', ')}] as buckets from ${relation}) binned
      cross join unnest(array[${columns.map(({ index }) => index)}], buckets) pairs (col, bucket)
      group by 1, 2, 3) counted
    group by 1, 2`;
}

const spaced = (text: string): string => String.raw`regexp_replace(${text}, '(?<=\d)T', ' ')`;

export const trinoDialect: Dialect = {
  double: 'double',
  text: 'varchar',
  materialized: '',
  inlined: '',
  fence: '',
  rowsPerStatement: 5_000_000,
  quote,
  // A cast would spell 1.5 as 1.5E0.
  spellFraction: (number) => `format('%s', ${number})`,
  parseNumber: (text) => `try_cast(trim(${text}) as double)`,
  // Without a precision, times are rounded to milliseconds, and the last moment of a day falls in the next.
  parseTimestamp: (text) => `cast(${spaced(text)} as timestamp(6))`,
  parseInstant: (text) => `cast(${spaced(text)} as timestamp(6) with time zone)`,
  matches: (text, pattern) => `regexp_like(${text}, ${pattern})`,
  inZone: (timestamp, zone) => `at_timezone(with_timezone(${timestamp}, ${quote(zone)}), 'UTC')`,
  epochSeconds: (instant) => `to_unixtime(${instant})`,
  fromEpochSeconds: (seconds) => `from_unixtime(${seconds})`,
  md5: (text) => `lower(to_hex(md5(to_utf8(${text}))))`,
  hash: (text) => `crc32(to_utf8(${text}))`,
  longHash: (text) => `from_big_endian_64(xxhash64(to_utf8(${text})))`,
  draw: (numbers) =>
    `bitwise_and(from_big_endian_64(xxhash64(concat(${numbers.map((number) => `to_ieee754_64(${number})`)}))), ${DRAW_RANGE - 1})`,
  list: (text) => `array_join(array_agg(${text}), ',')`,
  bucket,
  histograms: (relation, countings) =>
    countings.flatMap(({ cell, columns }) =>
      chunks(columns, COLUMNS_PER_PASS).map((pass) => histogram(relation, cell, pass)),
    ),
};
