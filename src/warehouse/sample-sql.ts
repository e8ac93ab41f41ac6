import { daysBetween } from '../days/days.js';
import { binsAt, type Layout } from '../profile/layout.js';
import { binning, edgesAt, levelSql } from './bin-sql.js';
import { DRAW_RANGE } from './engine.js';
import { asText, literal } from './fields.js';
import type { Inspected } from './inspect.js';
import { listSql } from './payloads.js';
import { categoryField, type Selection } from './rows.js';
import { taskSql } from './task-sql.js';

// Each hashed value costs a little on every row, and a few nearly always tell rows apart.
const QUICK_COLUMNS = 3;
const MOST_COLUMNS = 64;

export interface SampleRequest extends Pick<Selection, 'span' | 'columns' | 'labels'> {
  relation: string;
  /** The rows that each day has. */
  rows: number[];
  /** The most to take from one day. */
  most: number;
  /** Numbers the rows that are alike, so that each is drawn by itself. That takes a sort of all the rows. */
  separatesTwins?: boolean;
}

/** The share of a day's rows to draw. Aiming under the cap leaves it rarely reached, so the sample stays a fair one. */
export const sampleRate = (rows: number, most: number): number => (rows > most ? (0.95 * most) / rows : 1);

function hashOfRow(source: Inspected, layout: Layout, from: string, columns: number[], more: string[] = []): string {
  const { dialect } = source.engine;
  const values = columns.map((index) =>
    binsAt(layout, index).type === 'numeric'
      ? `c${index}`
      : dialect.hash(asText(dialect, categoryField(source, index))),
  );
  const day = `d + ${daysBetween('1969-12-31', from)}`;
  return dialect.draw(
    [day, ...values, ...more].map(
      (value) => `coalesce(cast(${value} as ${dialect.double}), ${literal(dialect, 1e-99)})`,
    ),
  );
}

/** A row's lot, which follows from its day and its first values. Rows that share those are drawn all or none. */
export const lotSql = (source: Inspected, layout: Layout, from: string, columns: number[]): string =>
  hashOfRow(source, layout, from, columns.slice(0, QUICK_COLUMNS));

/** The lots under this one are that share of all. */
export const lotsUnder = (share: number): number => Math.round(share * DRAW_RANGE);

function withLots(source: Inspected, layout: Layout, request: SampleRequest): string {
  const { relation, span, columns, labels, separatesTwins } = request;
  if (!separatesTwins) return `select *, ${lotSql(source, layout, span.from, columns)} as lot from ${relation}`;
  const { draw, double } = source.engine.dialect;
  const twin = hashOfRow(source, layout, span.from, columns.slice(0, MOST_COLUMNS), labels ? ['y'] : []);
  const lot = draw(['twin', 'row_number() over (partition by twin)'].map((value) => `cast(${value} as ${double})`));
  return `select *, ${lot} as lot from (select *, ${twin} as twin from ${relation}) twins`;
}

/**
 * One payload for each day, as its `cell`: row after row of buckets, each row followed by its outcome. The same rows
 * always give the same sample.
 */
export function sampleSql(source: Inspected, layout: Layout, request: SampleRequest): string {
  const { relation, columns, labels, rows, most } = request;
  const { dialect } = source.engine;
  const task = taskSql(source.model, dialect);
  const buckets = columns.map((index) => {
    if (binsAt(layout, index).type === 'numeric')
      return dialect.bucket(`c${index}`, binning(index, edgesAt(layout, index)).edges);
    const text = asText(dialect, categoryField(source, index));
    return `case when ${text} is not null then 1 + ${levelSql(source, layout, index, text)} end`;
  });
  const outcome = labels
    ? `case when ${task.usable} and abs(${task.outcome}) < 1e300 then ${task.outcome} end`
    : 'null';
  const line = listSql(dialect, [...buckets, outcome]);
  const payloads = (from: string): string =>
    `select d as cell, 0 as col, ${dialect.list('line')} as payload from ${from} group by 1`;
  const limits = rows.flatMap((count, day) =>
    count > most ? `when ${day} then ${lotsUnder(sampleRate(count, most))}` : [],
  );
  if (limits.length === 0) return payloads(`(select d, ${line} as line from ${relation}) lines`);
  return payloads(`(select d, line, row_number() over (partition by d order by lot, line) as place
    from (select d, lot, ${line} as line from (${withLots(source, layout, request)}) lots
      where lot < case d ${limits.join(' ')} else ${DRAW_RANGE} end) lines) drawn where place <= ${most}`);
}
