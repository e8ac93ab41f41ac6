import type { Outcomes } from '../profile/profile.js';
import { asText, isFiniteSql } from './fields.js';
import type { Inspected } from './inspect.js';
import { categoryField, columnRoles, isOneCell, needsParsing, rowsSql, type Selection, versionSql } from './rows.js';
import { taskSql } from './task-sql.js';

/** One pass of sums over a cell. They complete its profile, and are its fingerprint for noticing changed rows. */
export interface Totals {
  rows: number;
  /** By subject: the sum of a numeric column, or of a categorical one's hashes. Lost columns have none. */
  sums: Record<string, number>;
  /** The sum of the predicted classes. */
  decisions: number;
  offSum: number;
  outcomes?: Outcomes;
}

const SCORE_SUM_TOLERANCE = 0.02;

/** Totals for each version and cell that has rows. */
export async function readTotals(
  source: Inspected,
  selection: Selection,
): Promise<{ version: string; cell: number; totals: Totals }[]> {
  const { model, engine } = source;
  const { dialect } = engine;
  const roles = columnRoles(model);
  const task = taskSql(model, dialect);
  const outputs = model.predictions.outputs.map((_, index) => `c${index}`);
  const columns = selection.columns.filter((index) => !source.lost.has(roles[index]?.name as string));
  // DuckDB slows down with every `filter` clause in a query, and not with `case`.
  const sum = (value: string, condition?: string): string =>
    `cast(sum(${condition ? `case when ${condition} then ${value} end` : value}) as ${dialect.double})`;

  const sums = columns.map((index) =>
    roles[index]?.numeric
      ? sum(`c${index}`, isFiniteSql(dialect, `c${index}`))
      : sum(dialect.hash(asText(dialect, categoryField(source, index)))),
  );
  const scored = outputs.map((output) => isFiniteSql(dialect, output)).join(' and ');
  const tolerance = Math.max(SCORE_SUM_TOLERANCE, 0.005 * outputs.length);
  const offSum = outputs.length > 1 ? sum('1', `${scored} and abs(${outputs.join(' + ')} - 1) > ${tolerance}`) : '0';
  const outcomes = Object.entries(selection.labels ? task.sums : {}).map(([name, parts]) => [name, sum(...parts)]);

  // Several sums read each value, and parsing it again for each would cost more than a copy.
  const reused =
    columns.some((index) => needsParsing(source, index)) || (selection.labels && source.labels?.value.kind === 'text');
  const isGrouped = source.version !== undefined || !isOneCell(selection);
  const rows = await engine.query(`${rowsSql(source, { ...selection, reused, extra: { version: versionSql(source) } })}
    select ${isGrouped ? 'version, cell' : "'', 0"}, count(*), ${source.decision ? sum('h') : '0'},
      ${[offSum, ...sums, ...outcomes.map(([, sql]) => sql)].join(', ')}
    from r ${isGrouped ? 'group by 1, 2' : ''} having count(*) > 0`);
  return rows.map(([version, ...fields]) => {
    const [cell = 0, count = 0, decisions = 0, off = 0, ...values] = fields.map(Number);
    const totals: Totals = {
      rows: count,
      sums: Object.fromEntries(columns.map((index, at) => [roles[index]?.name, values[at]])),
      decisions,
      offSum: off,
    };
    if (selection.labels)
      totals.outcomes = Object.fromEntries(outcomes.map(([name], at) => [name, values[columns.length + at] as number]));
    return { version: String(version), cell, totals };
  });
}
