import { LIMITS } from '../config/limits.js';
import { spanLength } from '../profile/days.js';
import { binCount, binsAt, type Layout } from '../profile/layout.js';
import {
  cellKey,
  columnAt,
  type DayProfile,
  emptyProfile,
  NEGATIVE,
  POSITIVE,
  type Sample,
  UNLABELLED,
} from '../profile/profile.js';
import { addAt, at } from '../stats/arrays.js';
import { markConstants } from './constants.js';
import { binning, categorySql, sampleSql } from './count-sql.js';
import type { Inspected } from './inspect.js';
import { columnRoles, groupsPerDay, rowsSql, type Selection } from './rows.js';
import { type TaskSql, taskSql } from './task-sql.js';
import type { Totals } from './totals.js';

const parseList = (payload: unknown): (number | null)[] => JSON.parse(`[${payload}]`);

/** Calls back for each bin of a payload, leaving out the buckets of missing values. */
function eachBin(payload: unknown, bins: number, visit: (bin: number, rows: number) => void): void {
  const pairs = parseList(payload) as number[];
  for (let index = 0; index < pairs.length; index += 2) {
    const bin = at(pairs, index) - 1;
    if (bin >= 0 && bin < bins) visit(bin, at(pairs, index + 1));
  }
}

export function readSample(layout: Layout, columns: number[], payload: unknown): Sample {
  const values = parseList(payload);
  const width = columns.length + 2;
  const field = (offset: number): (number | null)[] => {
    const picked: (number | null)[] = [];
    for (let index = offset; index < values.length; index += width) picked.push(values[index] as number | null);
    return picked;
  };
  const bins = columns.map((column, offset) => {
    const count = binCount(binsAt(layout, column));
    return field(offset).map((bucket) => (bucket === null || bucket > count ? -1 : bucket - 1));
  });
  return { bins, predicted: field(width - 2) as number[], outcome: field(width - 1) };
}

/** The scores are counted by predicted and actual class as well as by cell. Actual classes end with invalid and none. */
class ClassSplit {
  private readonly predicted: number;
  private readonly actual: number;

  constructor(private readonly task: TaskSql) {
    this.predicted = task.classes + 1;
    this.actual = task.classes + 2;
  }

  sql(labels: boolean): string {
    const { classes } = this.task;
    const actual = labels && classes > 0 ? `coalesce(y, ${classes + 1})` : classes + 1;
    return `(cell * ${this.predicted} + h) * ${this.actual} + ${actual}`;
  }

  cellOf(key: number): number {
    return Math.floor(key / (this.predicted * this.actual));
  }

  add(profile: DayProfile, key: number, output: number, payload: unknown): void {
    const [predicted, actual] = [Math.floor(key / this.actual) % this.predicted, key % this.actual];
    const scored = this.task.classOf(output);
    const label = actual >= this.task.classes ? UNLABELLED : actual === scored ? POSITIVE : NEGATIVE;
    const { counts } = columnAt(profile, output);
    const { outcomes } = profile;
    const confusion = `predicted ${predicted} actual ${actual}`;
    eachBin(payload, counts.length, (bin, rows) => {
      addAt(counts, bin, rows);
      if (this.task.classes > 0) profile.cells[output]?.push(cellKey(bin, predicted === scored, label), rows);
      if (outcomes && output === 0 && label !== UNLABELLED) outcomes[confusion] = (outcomes[confusion] ?? 0) + rows;
    });
  }
}

/** Rows can arrive between the totals and the scan. Scaling keeps the means right until the next check rescans the day. */
function setRows(profile: DayProfile, rows: number, summedRows: number): void {
  profile.rows = rows;
  if (summedRows > 0) for (const column of profile.columns) column.sum *= rows / summedRows;
}

/** Counts the selected columns into one profile for each cell, in a single statement. `totals` are by cell. */
export async function scan(
  source: Inspected,
  layout: Layout,
  selection: Selection,
  totals: (Totals | undefined)[],
): Promise<DayProfile[]> {
  const { dialect } = source.engine;
  const labels = selection.labels ?? false;
  const roles = columnRoles(source.model);
  const profiles = Array.from(
    { length: spanLength(selection.span) * groupsPerDay(selection) },
    (_, cell): DayProfile => {
      const { offSum = 0, sums = {}, outcomes } = totals[cell] ?? {};
      const empty = emptyProfile(layout);
      empty.columns.forEach((column, index) => {
        if (roles[index]?.numeric) column.sum = sums[roles[index].name] ?? 0;
      });
      return { ...empty, offSum, lost: [...source.lost.keys()], outcomes: labels ? { ...outcomes } : undefined };
    },
  );

  const expected = profiles.map((_, cell) => totals[cell]?.rows ?? 0);
  const split = new ClassSplit(taskSql(source.model, dialect));
  const features = selection.columns.filter((index) => index >= layout.outputs);
  const numeric = features.filter((index) => roles[index]?.numeric);
  const outputs = Array.from({ length: layout.outputs }, (_, index) => binning(layout, index));
  const sample = { columns: layout.sampled, labels, rows: expected, most: LIMITS.sampleRowsPerDay };
  const part =
    (name: string, example = `cast(null as ${dialect.text})`) =>
    (sql: string): string =>
      `select '${name}', cell, col, payload, ${example} from (${sql}) part`;
  const parts = [
    part('rows')(`select cell, 0 as col, cast(count(*) as ${dialect.text}) as payload from r group by 1`),
    ...dialect.histograms(split.sql(labels), outputs).map(part('output')),
    ...dialect
      .histograms(
        'cell',
        numeric.map((index) => binning(layout, index)),
      )
      .map(part('column')),
    ...categorySql(
      source,
      layout,
      features.filter((index) => !roles[index]?.numeric),
    ).map(part('column', 'example')),
    ...(layout.sampled.length > 0 ? [sampleSql(source, layout, sample)] : []).map(part('sample')),
  ];
  const read = { ...selection, columns: [...selection.columns, ...layout.sampled], reused: true };
  for (const [name, key, index, payload, example] of await source.engine.query(
    `${rowsSql(source, read)}\n${parts.join('\nunion all\n')}`,
  )) {
    const profile = profiles[name === 'output' ? split.cellOf(Number(key)) : Number(key)] as DayProfile;
    if (name === 'rows') setRows(profile, Number(payload), at(expected, Number(key)));
    else if (name === 'output') split.add(profile, Number(key), Number(index), payload);
    else if (name === 'sample') profile.sample = readSample(layout, layout.sampled, payload);
    else {
      const column = columnAt(profile, Number(index));
      eachBin(payload, column.counts.length, (bin, rows) => addAt(column.counts, bin, rows));
      if (example !== null) column.example = String(example);
    }
  }
  await markConstants(source, layout, selection, profiles);
  return profiles;
}
