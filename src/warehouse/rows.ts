import { scoreSubject } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import type { Span } from '../days/days.js';
import { memo } from '../plumbing/memo.js';
import type { Layout } from '../profile/layout.js';
import { asNumber, asText, type Field, groupable, isNumeric } from './fields.js';
import type { Inspected } from './inspect.js';
import { labelJoin } from './label-join.js';
import { positionCase } from './sql-text.js';
import { taskSql } from './task-sql.js';
import { dayNumberSql, duringSql, storedTime } from './time.js';

export interface ColumnRole {
  name: string;
  numeric: boolean;
  sensitive: boolean;
  marked?: boolean;
}

/** The order of columns in layouts and profiles. Features go by name, so reordering the configuration changes nothing. */
export const columnRoles = memo((model: Model): ColumnRole[] => {
  const outputs = model.predictions.outputs.map((output) => ({
    name: scoreSubject(output.class),
    numeric: true,
    sensitive: false,
  }));
  const features = model.features.map(({ name, type, sensitive, marked }) => ({
    name,
    numeric: type === 'numeric',
    sensitive,
    marked,
  }));
  return [...outputs, ...features.sort((a, b) => (a.name < b.name ? -1 : 1))];
});

export interface Selection {
  /** Ignored for a source without times, all of whose rows are day 0. */
  span: Span;
  /** Without it, every version's rows are selected. */
  version?: string;
  /** The positions of the columns that the query reads. */
  columns: number[];
  labels?: boolean;
  /** Keep only the latest row of each id within a day. */
  dropRetries?: boolean;
  segment?: { index: number; values: Layout['segments'][number]['values'] };
  /** Further expressions over the source, by alias. */
  extra?: Record<string, string>;
  /** The query reads `r` more than once, and its rows are dear to find or compute. */
  reused?: boolean;
}

/** The kind of `c<index>` in the relation `r`, for a categorical column. */
export function categoryField(source: Inspected, index: number): Field {
  const field = source.columns.get((columnRoles(source.model)[index] as ColumnRole).name) as Field;
  return { sql: `c${index}`, kind: groupable(source.engine.dialect, field).kind };
}

export function needsParsing(source: Inspected, index: number): boolean {
  const { name, numeric } = columnRoles(source.model)[index] as ColumnRole;
  const field = source.columns.get(name) as Field;
  return numeric && !isNumeric(field) && field.kind !== 'boolean';
}

/** Rows without a version form the version "". */
function versionSql({ engine, version }: Inspected): string {
  return version ? `coalesce(${asText(engine.dialect, version)}, '')` : "''";
}

export const groupsPerDay = ({ segment }: Selection): number => (segment ? segment.values.length + 1 : 1);

/** Then `cell` is always 0, and a query that does not group by it saves a hash of every row. */
export const isOneCell = (selection: Selection): boolean =>
  !selection.segment && selection.span.from === selection.span.to;

function selected(source: Inspected, selection: Selection): Record<string, string> {
  const { model, time, zones, decision } = source;
  const { dialect } = source.engine;
  const roles = columnRoles(model);
  const value = (index: number): string => {
    const { name, numeric } = roles[index] as ColumnRole;
    const field = source.columns.get(name) as Field;
    return numeric ? asNumber(dialect, field) : groupable(dialect, field).sql;
  };
  const task = taskSql(model, dialect);
  const { segment } = selection;
  const day = time ? dayNumberSql(time, selection.span, zones) : '0';
  const group =
    segment &&
    positionCase(asText(dialect, source.segments[segment.index] as Field), segment.values.map(dialect.quote));
  const outputs = model.predictions.outputs.map((_, index) => value(index));
  return {
    d: day,
    cell: isOneCell(selection)
      ? '0'
      : `cast(${group ? `${day} * ${groupsPerDay(selection)} + ${group}` : day} as bigint)`,
    h: decision ? `coalesce(${task.readDecision(decision)}, ${task.classes})` : task.decide(outputs),
    ...Object.fromEntries(
      [...new Set([...outputs.keys(), ...selection.columns])].map((index) => [`c${index}`, value(index)]),
    ),
    ...selection.extra,
  };
}

/**
 * The `with` clause that defines the relation `r`: one row for each prediction, with its day `d`, its `cell` (the day,
 * or the day and segment group), its predicted class `h`, its columns as `c0`, `c1` and so on, and if asked its label `y`.
 */
export function rowsSql(source: Inspected, selection: Selection): string {
  const { time, zones, ids, engine } = source;
  const join = selection.labels ? labelJoin(source) : undefined;
  const values = { ...selected(source, selection), ...join?.needs };
  const names = Object.keys(values).join(', ');
  const list = Object.entries(values).map(([alias, sql]) => `${sql} as ${alias}`);
  const filters = [
    ...(time ? [duringSql(time, selection.span, zones)] : []),
    ...(source.version && selection.version !== undefined
      ? [`${versionSql(source)} = ${engine.dialect.quote(selection.version)}`]
      : []),
  ];
  const from = `from ${source.relation}${filters.length > 0 ? ` where ${filters.join(' and ')}` : ''}`;

  let rows = `select ${list.join(', ')} ${from}`;
  if (selection.dropRetries) {
    const day = time ? `${dayNumberSql(time, selection.span, zones)} + 0, ` : '';
    const order = `${time ? `${storedTime(time)} desc, ` : ''}${values.c0} desc${join?.needs.y ? `, ${join.needs.y} desc nulls last` : ''}`;
    const place = `row_number() over (partition by ${day}${ids.map(({ sql }) => sql)} order by ${order})`;
    const attempt = `case when ${ids.map(({ sql }) => `${sql} is null`).join(' or ')} then 1 else ${place} end`;
    rows = `select ${names} from (select ${list.join(', ')}, ${attempt} as attempt ${from}) attempts where attempt = 1`;
  }
  const { materialized, inlined } = engine.dialect;
  const once = selection.reused ? materialized : inlined;
  if (!join?.select) return `with r as ${once} (${rows})`;
  return `with scored as ${materialized} (${rows}),\nr as ${once} (${join.select})`;
}

/** The values of some aggregates for each version and cell that has rows. `relation` is `r`, or is made from it. */
export async function byVersionAndCell(
  source: Inspected,
  selection: Selection,
  relation: string,
  aggregates: string[],
): Promise<{ version: string; cell: number; values: number[] }[]> {
  const { engine } = source;
  const keys = [...(source.version ? ['version'] : []), ...(isOneCell(selection) ? [] : ['cell'])];
  const key = (name: string, constant: string): string => (keys.includes(name) ? name : constant);
  const extra = { ...selection.extra, version: versionSql(source) };
  const rows = await engine.query(`${rowsSql(source, { ...selection, extra })}
    select ${key('version', "''")}, ${key('cell', '0')}, ${aggregates.map((sql) => `cast(${sql} as ${engine.dialect.double})`).join(', ')}
    from ${relation} ${keys.length > 0 ? `group by ${keys}` : ''} having count(*) > 0`);
  return rows.map(([version, cell, ...values]) => ({
    version: String(version),
    cell: Number(cell),
    values: values.map(Number),
  }));
}
