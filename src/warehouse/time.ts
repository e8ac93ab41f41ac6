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
  if (number?.digits) {
    // Rounded up, for a day that starts on the half hour.
    const clock = Number(wallClock(start, zones.clock).replace(/\D/g, '').slice(0, 14));
    return String(Math.ceil(clock / 10 ** (14 - number.digits)));
  }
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
