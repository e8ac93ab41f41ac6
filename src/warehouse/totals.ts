import type { Outcomes } from '../profile/profile.js';
import { asText, isFiniteSql, sumWhere } from './fields.js';
import type { Inspected } from './inspect.js';
import { byVersionAndCell, type ColumnRole, categoryField, columnRoles, needsParsing, type Selection } from './rows.js';
import { taskSql } from './task-sql.js';

/** The sums over a cell. They complete its profile, and are its fingerprint for noticing changed rows. */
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

/** The aggregates that give a cell's totals, and the relation that they read. */
export class Summing {
  readonly relation: string;
  readonly aggregates: string[];
  private readonly subjects: string[];
  private readonly outcomes?: string[];

  constructor(source: Inspected, { columns, labels }: Pick<Selection, 'columns' | 'labels'>) {
    const { model, engine, lost } = source;
    const { dialect } = engine;
    const task = taskSql(model, dialect);
    const roleOf = (index: number): ColumnRole => columnRoles(model)[index] as ColumnRole;
    const present = columns.filter((index) => !lost.has(roleOf(index).name));
    const sums = present.map((index) =>
      roleOf(index).numeric
        ? sumWhere(`c${index}`, isFiniteSql(dialect, `c${index}`))
        : `sum(${dialect.hash(asText(dialect, categoryField(source, index)))})`,
    );
    const outputs = model.predictions.outputs.map((_, index) => `c${index}`);
    const scored = outputs.map((output) => isFiniteSql(dialect, output)).join(' and ');
    const tolerance = Math.max(SCORE_SUM_TOLERANCE, 0.005 * outputs.length);
    const offSum =
      outputs.length > 1 ? sumWhere('1', `${scored} and abs(${outputs.join(' + ')} - 1) > ${tolerance}`) : '0';
    const outcomes = labels ? task.sums : {};
    this.aggregates = ['count(*)', source.decision ? 'sum(h)' : '0', offSum, ...sums, ...Object.values(outcomes)];
    this.subjects = present.map((index) => roleOf(index).name);
    this.outcomes = labels ? Object.keys(outcomes) : undefined;

    // Several sums read each value, and converting it again for each would cost more than handing it on.
    const derived = labels ? task.derived : [];
    const converts = labels || present.some((index) => needsParsing(source, index));
    const converted = converts ? `(select * from r ${dialect.fence}) r` : 'r';
    this.relation = derived.length > 0 ? `(select *, ${derived} from ${converted} ${dialect.fence}) r` : converted;
  }

  /** From the aggregates' values. None at all stand for a cell without rows. */
  read([rows = 0, decisions = 0, offSum = 0, ...values]: number[]): Totals {
    const named = (names: string[], first: number): Record<string, number> =>
      Object.fromEntries(names.map((name, place) => [name, values[first + place] ?? 0]));
    const outcomes = this.outcomes && named(this.outcomes, this.subjects.length);
    return { rows, sums: named(this.subjects, 0), decisions, offSum, outcomes };
  }
}

export function addTotals(a: Totals, b: Totals): Totals {
  const add = (first: Record<string, number>, second?: Record<string, number>): Record<string, number> =>
    Object.fromEntries(Object.entries(first).map(([name, sum]) => [name, sum + (second?.[name] ?? 0)]));
  return {
    rows: a.rows + b.rows,
    sums: add(a.sums, b.sums),
    decisions: a.decisions + b.decisions,
    offSum: a.offSum + b.offSum,
    outcomes: a.outcomes && add(a.outcomes, b.outcomes),
  };
}

/** Totals for each version and cell that has rows, in one pass and without a scan. */
export async function readTotals(
  source: Inspected,
  selection: Selection,
): Promise<{ version: string; cell: number; found: Totals }[]> {
  const summing = new Summing(source, selection);
  const rows = await byVersionAndCell(source, selection, summing.relation, summing.aggregates);
  return rows.map(({ values, ...place }) => ({ ...place, found: summing.read(values) }));
}
