import type { Outcomes } from '../profile/profile.js';
import { asText, type Field, isFiniteSql, sumWhere } from './fields.js';
import type { Inspected } from './inspect.js';
import { byVersionAndCell, type ColumnRole, categoryField, columnRoles, needsParsing, type Selection } from './rows.js';
import { taskSql } from './task-sql.js';

/** The sums over a cell. They complete its profile, and are its fingerprint for noticing changed rows. */
export interface Totals {
  rows: number;
  /** By subject: the sum of a numeric column, or of a categorical one's hashes. Lost columns have none. */
  sums: Record<string, number>;
  /** How many values each numeric column has. A zero that goes missing changes no sum. */
  values: Record<string, number>;
  /** The sum of the hashes of each segment column that is not a feature. */
  segments: Record<string, number>;
  /** The sum of the predicted classes. */
  decisions: number;
  offSum: number;
  outcomes?: Outcomes;
}

const SCORE_SUM_TOLERANCE = 0.02;

/** In the order of their aggregates. */
const GROUPS = ['sums', 'values', 'segments', 'outcomes'] as const;

/** Aggregates, each with the name of its total. */
type Named = [name: string, sql: string][];

/** The aggregates that give a cell's totals, and the relation that they read. */
export class Summing {
  readonly relation: string;
  readonly aggregates: string[];
  /** What the aggregates need in `r` beside the selected columns. */
  readonly extra: Record<string, string>;
  private readonly groups: Record<(typeof GROUPS)[number], Named>;

  /** In a scan, the categories' sums and the numbers of values come with the counts, and are left out here. */
  constructor(source: Inspected, { columns, labels }: Pick<Selection, 'columns' | 'labels'>, inScan = false) {
    const { model, engine, lost } = source;
    const { dialect } = engine;
    const task = taskSql(model, dialect);
    const roles = columnRoles(model);
    const present = columns
      .map((index) => ({ index, ...(roles[index] as ColumnRole) }))
      .filter(({ name, numeric }) => !lost.has(name) && (numeric || !inScan));
    const finite = (index: number): string => isFiniteSql(dialect, `c${index}`);
    const hashes = (text: string): string => `sum(${dialect.hash(text)})`;
    const segments = (columns.length === roles.length ? model.segments : [])
      .map((name, index) => ({ name, alias: `g${index}`, field: source.segments[index] as Field }))
      .filter(({ name }) => !lost.has(name) && !source.columns.has(name));
    this.extra = Object.fromEntries(segments.map(({ alias, field }) => [alias, asText(dialect, field)]));
    this.groups = {
      sums: present.map(({ index, name, numeric }) => [
        name,
        numeric ? sumWhere(`c${index}`, finite(index)) : hashes(asText(dialect, categoryField(source, index))),
      ]),
      values: present
        .filter(({ numeric }) => numeric && !inScan)
        .map(({ index, name }) => [name, sumWhere('1', finite(index))]),
      segments: segments.map(({ name, alias }) => [name, hashes(alias)]),
      outcomes: labels ? Object.entries(task.sums) : [],
    };
    const outputs = [...model.predictions.outputs.keys()];
    const tolerance = Math.max(SCORE_SUM_TOLERANCE, 0.005 * outputs.length);
    const isOff = `abs(${outputs.map((index) => `c${index}`).join(' + ')} - 1) > ${tolerance}`;
    this.aggregates = [
      'count(*)',
      source.decision ? 'sum(h)' : '0',
      outputs.length > 1 ? sumWhere('1', [...outputs.map(finite), isOff].join(' and ')) : '0',
      ...GROUPS.flatMap((group) => this.groups[group].map(([, sql]) => sql)),
    ];

    // Several sums read each value, and converting it again for each would cost more than handing it on.
    const derived = labels ? task.derived : [];
    const converts = labels || present.some(({ index }) => needsParsing(source, index));
    const converted = converts ? `(select * from r ${dialect.fence}) r` : 'r';
    this.relation = derived.length > 0 ? `(select *, ${derived} from ${converted} ${dialect.fence}) r` : converted;
  }

  /** From the aggregates' values. None at all stand for a cell without rows. */
  read([rows = 0, decisions = 0, offSum = 0, ...rest]: number[]): Totals {
    let place = 0;
    const [sums = {}, values = {}, segments = {}, outcomes] = GROUPS.map((group) =>
      this.groups[group].length > 0
        ? Object.fromEntries(this.groups[group].map(([name]) => [name, rest[place++] ?? 0]))
        : undefined,
    );
    return { rows, decisions, offSum, sums, values, segments, outcomes };
  }
}

export function addTotals(a: Totals, b: Totals): Totals {
  const add = (first: Record<string, number>, second?: Record<string, number>): Record<string, number> =>
    Object.fromEntries(Object.entries(first).map(([name, sum]) => [name, sum + (second?.[name] ?? 0)]));
  return {
    rows: a.rows + b.rows,
    sums: add(a.sums, b.sums),
    values: add(a.values, b.values),
    segments: add(a.segments, b.segments),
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
  const rows = await byVersionAndCell(
    source,
    { ...selection, extra: summing.extra },
    summing.relation,
    summing.aggregates,
  );
  return rows.map(({ values, ...place }) => ({ ...place, found: summing.read(values) }));
}
