import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Source } from '../config/model.js';
import { snake } from '../config/personal.js';
import { asText, type Field, isNumeric } from '../warehouse/fields.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type ColumnFacts, isWritable, openSource, writtenName } from './column-facts.js';

/** Some rows of a log, and the columns that only say which rows those are. */
export interface LogPart {
  where?: string;
  marks: string[];
}

export interface LoggedModel extends LogPart {
  name: string;
  /** The column that names the model, and the condition on it alone. */
  column: string;
  condition: string;
}

const MODEL = /^(ml_)?model(_?(name|key|slug))?$/;
const MAYBE_MODEL = /^model_id$|^(use_case|endpoint(_name)?)$/;
const VERSION = /(^|_)version$/;
const VERSION_VALUE = /^(v(ersion)?[-_ ]?)?\d[\d._-]*([-+_.]?[a-z]+\d*)?$|^[0-9a-f-]{7,}$/i;
// As in churn_v2, churn:3 and churn-1.4. In churn_30 the number may be a horizon.
const VERSION_ENDING = '([-_ ]v|[:@/]v?|[-_][0-9]+[.])[0-9][0-9.]*$';
const SHADOW_FLAG = /^(is_|in_)?(shadow|dark)(_(mode|traffic|run))?$/;
const LIVE_FLAG = /^(is_)(live|served|champion)$/;
const ROLE = /(^|_)(mode|role|traffic|stage|variant|deployment|env|environment|version)(_|$)/;
const SHADOW_VALUE = /(^|[^a-z])shadow([^a-z]|$)/i;
const [YES, NO] = [/^(true|t|yes|y|1)$/i, /^(false|f|no|n|0)$/i];

export const allOf = (...conditions: (string | undefined)[]): string | undefined =>
  conditions.filter(Boolean).join(' and ') || undefined;

/** A column's values in the whole source, with how a configuration writes the column and each of them. */
async function valuesOf(
  warehouses: Warehouses,
  source: Source,
  { name, inJson }: ColumnFacts,
): Promise<{ sql: string; values: string[]; literal(value: string): string }> {
  const { engine, described } = await openSource(warehouses, source);
  const field: Field = inJson ? { sql: `(${inJson.sql})`, kind: 'text' } : described.require(name);
  const rows = await engine.query(`select distinct ${asText(engine.dialect, field)} from ${described.relation}
    where ${field.sql} is not null order by 1 limit ${LIMITS.models + 1}`);
  return {
    sql: inJson ? field.sql : writtenName(name),
    values: rows.map(String).filter(isWritable),
    literal: (value) => (isNumeric(field) || field.kind === 'boolean' ? value : engine.dialect.quote(value)),
  };
}

/** Leaves out shadow rows, on which nobody acted. A row that does not say is live. */
export async function liveRows(warehouses: Warehouses, source: Source, columns: ColumnFacts[]): Promise<LogPart> {
  const part: LogPart = { marks: [] };
  for (const column of columns.filter(({ distinct }) => distinct <= LIMITS.models)) {
    const name = snake(column.name);
    const shadow = SHADOW_FLAG.test(name) ? YES : LIVE_FLAG.test(name) ? NO : ROLE.test(name) && SHADOW_VALUE;
    if (!shadow) continue;
    const { sql, values, literal } = await valuesOf(warehouses, source, column);
    const shadows = values.filter((value) => shadow.test(value));
    if (shadows.length === 0) continue;
    const where = allOf(part.where, ...shadows.map((value) => `${sql} is distinct from ${literal(value)}`));
    // A log of nothing but shadow rows is what the user wants watched.
    if (!(await hasRows(warehouses, { ...source, where }))) continue;
    part.where = where;
    if (!VERSION.test(name)) part.marks.push(column.name);
  }
  return part;
}

async function hasRows(warehouses: Warehouses, source: Source): Promise<boolean> {
  const { engine, described } = await openSource(warehouses, source);
  return (await engine.query(`select 1 from ${described.relation} limit 1`)).length > 0;
}

/** The models that share a log. None, if it holds one model or the versions of one. */
export async function modelsIn(
  warehouses: Warehouses,
  source: Source,
  columns: ColumnFacts[],
  live: LogPart,
): Promise<LoggedModel[]> {
  const named = (pattern: RegExp): ColumnFacts[] =>
    columns.filter(({ name, filled }) => filled > 0 && pattern.test(snake(name)));
  const [column] = [...named(MODEL), ...named(MAYBE_MODEL)];
  if (!column) return [];
  const { sql, values, literal } = await valuesOf(warehouses, { ...source, where: live.where }, column);
  if (named(VERSION).length === 0 && values.every((value) => VERSION_VALUE.test(value))) return [];
  if (values.length > LIMITS.models)
    throw new UserError(`Column "${column.name}" names more than the limit of ${LIMITS.models} models.`);
  const stems = [...new Set(values.map((value) => value.replace(new RegExp(VERSION_ENDING), '')))];
  if (stems.length < 2) return [];
  const holdsVersions = stems.some((stem) => !values.includes(stem));
  const names = new Set<string>();
  return stems.map((stem) => {
    const condition = `${holdsVersions ? `regexp_replace(${sql}, '${VERSION_ENDING}', '')` : sql} = ${literal(stem)}`;
    let name = stem.trim().replace(/\s+/g, '_').slice(0, 200) || 'model';
    while (names.has(name)) name += '_';
    names.add(name);
    const marks = holdsVersions ? live.marks : [...live.marks, column.name];
    return { name, column: column.name, condition, where: allOf(condition, live.where), marks };
  });
}
