import pg from 'pg';
import type { Dialect } from '../engine.js';
import { bucket, histograms } from './histograms.js';

const NUMBER = String.raw`^\s*[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,2})?\s*$`;

const quote = (value: string): string => pg.escapeLiteral(value).trim();

export const postgresDialect: Dialect = {
  double: 'float8',
  text: 'text',
  materialized: 'materialized',
  inlined: 'not materialized',
  thinsLargeDays: true,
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
  histograms,
};
