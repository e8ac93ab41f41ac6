import { addDays, type Day, eachDay, type Span, startOfDay, wallClock } from '../profile/days.js';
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

/** The first moment of a day in the column's own type. Comparing the bare column lets indexes and partitions work. */
export function dayStart({ kind }: Field, day: Day, zones: Zones): string {
  if (kind === 'date') return `date '${day}'`;
  const start = startOfDay(day, zones.days);
  if (kind === 'timestamp') return `timestamp '${wallClock(start, zones.clock)}'`;
  return `cast('${wallClock(start, 'UTC')}+00:00' as timestamp with time zone)`;
}

export function duringSql(time: Field, span: Span, zones: Zones): string {
  return `${time.sql} >= ${dayStart(time, span.from, zones)} and ${time.sql} < ${dayStart(time, addDays(span.to, 1), zones)}`;
}

/** A row's day, counted from the start of the span. */
export function dayNumberSql(time: Field, span: Span, zones: Zones): string {
  return searchCase(
    time.sql,
    eachDay(span)
      .slice(1)
      .map((day) => dayStart(time, day, zones)),
  );
}
