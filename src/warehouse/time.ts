import { addDays, type Day, eachDay, type Span, startOfDay, wallClock } from '../days/days.js';
import type { Dialect, Zones } from './engine.js';
import type { Field } from './fields.js';
import { searchCase } from './sql-text.js';

const ENDS_IN_ZONE = String.raw`:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$`;

/** Reads text as an instant. A date alone is that day, wherever days are cut. */
export function asTime(dialect: Dialect, field: Field, zones: Zones): Field {
  if (field.kind !== 'text') return field;
  const { sql } = field;
  const zoned = `when ${dialect.matches(sql, dialect.quote(ENDS_IN_ZONE))} then ${dialect.parseInstant(sql)}`;
  const local = (zone: string): string => dialect.inZone(dialect.parseTimestamp(sql), zone);
  return {
    sql: `case ${zoned} when length(${sql}) <= 10 then ${local(zones.days)} else ${local(zones.clock)} end`,
    kind: 'timestamptz',
  };
}

/** The ranges that numbers for times fall in: YYYYMMDD, and Unix seconds down to nanoseconds from 2001 on. */
const NUMBER_TIMES: { from: number; to: number; perSecond?: number }[] = [
  { from: 19_700_101, to: 21_000_101 },
  ...[1, 1e3, 1e6, 1e9].map((perSecond) => ({ from: 1e9 * perSecond, to: 4e9 * perSecond, perSecond })),
];

// PostgreSQL has no cast that forgives 20260231.
const REAL_DAY = String.raw`^(\d{4}((0[1-9]|1[0-2])(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])(29|30)|(0[13578]|1[02])31)|\d\d([02468][048]|[13579][26])0229)$`;

export const isNumberTimeSql = (number: string): string =>
  NUMBER_TIMES.map(({ from, to }) => `${number} between ${from} and ${to}`).join(' or ');

/** Reads a column of numbers as times, in the form that `example` has. Numbers outside that form are no time. */
export function numbersAsTime(dialect: Dialect, { sql }: Field, example: number): Field | undefined {
  const form = NUMBER_TIMES.find(({ from, to }) => from <= example && example <= to);
  if (!form) return undefined;
  const { from, to, perSecond } = form;
  const digits = `cast(cast(${sql} as bigint) as ${dialect.text})`;
  const time = perSecond
    ? dialect.fromEpochSeconds(`floor(cast(${sql} as ${dialect.double}) * 1000 / ${perSecond}) / 1000`)
    : `case when ${dialect.matches(digits, dialect.quote(REAL_DAY))}
        then cast(substr(${digits}, 1, 4) || '-' || substr(${digits}, 5, 2) || '-' || substr(${digits}, 7) as date) end`;
  return {
    sql: `case when ${sql} between ${from} and ${to} then ${time} end`,
    kind: perSecond ? 'timestamptz' : 'date',
    number: { sql, perSecond },
  };
}

export function asInstant(dialect: Dialect, { sql, kind }: Field, zones: Zones): string {
  if (kind === 'timestamptz') return sql;
  return kind === 'date' ? dialect.inZone(`cast(${sql} as timestamp)`, zones.days) : dialect.inZone(sql, zones.clock);
}

/** What to compare and sort by. A bare column lets indexes and partitions work. */
export const storedTime = ({ sql, number }: Field): string => number?.sql ?? sql;

/** The first moment of a day, in the type of `storedTime`. */
export function dayStart({ kind, number }: Field, day: Day, zones: Zones): string {
  if (kind === 'date') return number ? day.replaceAll('-', '') : `date '${day}'`;
  const start = startOfDay(day, zones.days);
  if (number?.perSecond) return String(BigInt(start.getTime() / 1000) * BigInt(number.perSecond));
  if (kind === 'timestamp') return `timestamp '${wallClock(start, zones.clock)}'`;
  return `cast('${wallClock(start, 'UTC')}+00:00' as timestamp with time zone)`;
}

export function duringSql(time: Field, span: Span, zones: Zones): string {
  return `${storedTime(time)} >= ${dayStart(time, span.from, zones)} and ${storedTime(time)} < ${dayStart(time, addDays(span.to, 1), zones)}`;
}

/** A row's day, counted from the start of the span. */
export function dayNumberSql(time: Field, span: Span, zones: Zones): string {
  return searchCase(
    storedTime(time),
    eachDay(span)
      .slice(1)
      .map((day) => dayStart(time, day, zones)),
  );
}
