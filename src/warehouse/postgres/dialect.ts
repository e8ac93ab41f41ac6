import pg from 'pg';
import { type Dialect, DRAW_RANGE } from '../engine.js';
import { bucket, histograms } from './histograms.js';

// Counted repeats such as {1,99} would make the match twenty times slower, so the length is checked apart.
const NUMBER = String.raw`^\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9][0-9]?)?\s*$`;

const quote = (value: string): string => pg.escapeLiteral(value).trim();

export const postgresDialect: Dialect = {
  double: 'float8',
  text: 'text',
  materialized: 'materialized',
  inlined: 'not materialized',
  fence: 'offset 0',
  // Small days share a statement, which spares an unindexed table a scan for each. Large ones keep both connections busy.
  rowsPerStatement: 100_000,
  thinsLargeDays: true,
  quote,
  spellFraction: (number) => `cast(${number} as text)`,
  parseTimestamp: (text) => `cast(${text} as timestamp)`,
  parseInstant: (text) => `cast(${text} as timestamptz)`,
  parseNumber: (text) =>
    `case when ${text} collate "C" ~ ${quote(NUMBER)} and octet_length(${text}) < 200 then (${text})::float8 end`,
  matches: (text, pattern) => `${text} ~ ${pattern}`,
  inZone: (timestamp, zone) => `(${timestamp} at time zone ${quote(zone)})`,
  epochSeconds: (instant) => `extract(epoch from ${instant})`,
  fromEpochSeconds: (seconds) => `to_timestamp(${seconds})`,
  md5: (text) => `md5(${text})`,
  hash: (text) => `hashtext(${text})`,
  longHash: (text) => `hashtextextended(${text}, 0)`,
  // A zero hashes to its seed, so the seed is altered at each step to keep the zero's place.
  draw: (numbers) =>
    `(${numbers.reduce((seed, number, place) => `hashfloat8extended(${number}, ${seed} # ${place + 1})`, '0')} & ${DRAW_RANGE - 1})`,
  json: {
    from: ({ sql, kind }) => (kind === 'text' ? `${sql}::jsonb` : sql),
    entries: (object, relation) => `select e.key as k, jsonb_typeof(e.value) as t from ${relation},
      jsonb_each(case when jsonb_typeof((${object})::jsonb) = 'object' then (${object})::jsonb end) e`,
  },
  list: (text) => `string_agg(${text}, ',')`,
  bucket,
  histograms,
};
