import { LARGEST_VALUE } from '../profile/layout.js';
import type { ColumnKind, Dialect } from './engine.js';
import { double } from './sql-text.js';

/** A way to keep a time as a number: a Unix time, or so many `digits` of YYYYMMDDHHMMSS. */
export interface NumberForm {
  from: number;
  to: number;
  perSecond?: number;
  digits?: number;
}

/** An SQL expression and the kind of value that it gives. */
export interface Field {
  sql: string;
  kind: ColumnKind;
  /** The column behind a time that is kept as a number. */
  number?: NumberForm & { sql: string };
}

export const isNumeric = ({ kind }: Field): boolean => kind === 'integer' || kind === 'float';

export const literal = (dialect: Dialect, value: number): string => `cast(${double(value)} as ${dialect.double})`;

/** False for NaN and the infinities. */
export const isFiniteSql = (dialect: Dialect, number: string): string =>
  `abs(${number}) < ${literal(dialect, LARGEST_VALUE)}`;

// DuckDB slows down with every `filter` clause in a query, and not with `case`.
export const sumWhere = (value: string, condition: string): string => `sum(case when ${condition} then ${value} end)`;

/** Whole numbers are spelled alike whatever their type, so that 3 and 3.0 are one category or one key. */
export function asText(dialect: Dialect, { sql, kind }: Field): string {
  const text = (value: string): string => `cast(${value} as ${dialect.text})`;
  if (kind === 'text') return sql;
  if (kind !== 'float') return text(sql);
  const whole = `${sql} = floor(${sql}) and abs(${sql}) < 1e18`;
  const number = `cast(${sql} as ${dialect.double})`;
  return `case when ${whole} then ${text(`cast(${sql} as bigint)`)} when ${isFiniteSql(dialect, number)} then ${dialect.spellFraction(sql)} end`;
}

export const isTime = ({ kind }: Field): boolean => kind === 'date' || kind === 'timestamp' || kind === 'timestamptz';

/** An interval is its length in days, and a date or time its days since 1970. */
export function asNumber(dialect: Dialect, field: Field): string {
  if (isNumeric(field)) return `cast(${field.sql} as ${dialect.double})`;
  if (field.kind === 'boolean') return `cast(cast(${field.sql} as integer) as ${dialect.double})`;
  if (isTime(field) || field.kind === 'interval') {
    const isZoneless = field.kind === 'date' || field.kind === 'timestamp';
    const value = isZoneless ? dialect.inZone(`cast(${field.sql} as timestamp)`, 'UTC') : field.sql;
    return `(cast(${dialect.epochSeconds(value)} as ${dialect.double}) / 86400)`;
  }
  return dialect.parseNumber(asText(dialect, field));
}

/** Grouping by a value as it is stored is faster than spelling it first, but not every type can be grouped. */
export function groupable(dialect: Dialect, field: Field): Field {
  return field.kind === 'other' ? { sql: asText(dialect, field), kind: 'text' } : field;
}

/** What stands in for a column that the source has lost. */
export const nullField = (dialect: Dialect): Field => ({ sql: `cast(null as ${dialect.double})`, kind: 'float' });
