import { LIMITS } from '../config/limits.js';
import { PERSONAL_VALUE } from '../config/personal.js';
import { binCount, binsAt, type Layout } from '../profile/layout.js';
import { levelSql, looksUnlike, NAME_LENGTH } from './bin-sql.js';
import { asText } from './fields.js';
import type { Inspected } from './inspect.js';
import { categoryField, columnRoles } from './rows.js';

// Grouping by several small categories at once costs little more than grouping by one.
const MOST_COMBINATIONS = 2000;

/** Categorical columns that are grouped by together. */
export type Pack = number[];

export function packsOf(layout: Layout, columns: number[]): Pack[] {
  const packs: Pack[] = [];
  let combinations = Number.POSITIVE_INFINITY;
  for (const index of columns) {
    const levels = binCount(binsAt(layout, index));
    const size = levels > LIMITS.categoryLevels ? MOST_COMBINATIONS : levels;
    if (combinations * size > MOST_COMBINATIONS) {
      packs.push([]);
      combinations = 1;
    }
    packs.at(-1)?.push(index);
    combinations *= size;
  }
  return packs;
}

/** One pass that counts, as `n`, each combination of values in each cell and pack. Other packs' columns are null. */
export function combinationsSql(
  relation: string,
  packs: Pack[],
  isOneCell: boolean,
  aggregates: string[] = [],
): string {
  const names = (pack: Pack): string[] => pack.map((index) => `c${index}`);
  const sets = packs.map((pack) => `(${[...(isOneCell ? [] : ['cell']), ...names(pack)]})`);
  const selected = [isOneCell ? '0 as cell' : 'cell', ...packs.flatMap(names), 'count(*) as n', ...aggregates];
  const pack = `case ${packs.map(([first], place) => `when grouping(c${first}) = 0 then ${place}`).join(' ')} end`;
  return `select ${packs.length > 1 ? pack : 0} as pack, ${selected.join(', ')} from ${relation} group by grouping sets (${sets})`;
}

/**
 * Like the dialect's histograms, with an `example` of the values outside the levels and the sum of the rows' `hashes`.
 * Values are spelled and hashed after counting, so once each.
 */
export function categoryCountsSql(source: Inspected, layout: Layout, combinations: string, packs: Pack[]): string {
  const { dialect } = source.engine;
  const roles = columnRoles(source.model);
  const text = (value: string): string => `cast(${value} as ${dialect.text})`;
  const byColumn = (value: (index: number) => string): string =>
    `case col ${packs
      .flat()
      .map((index) => `when ${index} then ${value(index)}`)
      .join(' ')} end`;
  const shownBin = byColumn((index) => String(roles[index]?.sensitive ? -1 : binCount(binsAt(layout, index))));
  const members = packs.flatMap((pack, place) => pack.map((index) => `(${place}, ${index})`));
  return `select cell, col, ${dialect.list(`${text('bucket')} || ',' || ${text('n')}`)} as payload,
      max(example) as example, cast(sum(hashes) as ${dialect.double}) as hashes
    from (select cell, col, bucket, sum(n) as n, sum(${dialect.hash('v')} * n) as hashes,
        max(case when bucket = ${shownBin} and n >= ${LIMITS.rowsToShowValue} and ${looksUnlike(dialect, 'v', PERSONAL_VALUE)}
          then substr(v, 1, ${NAME_LENGTH}) end) as example
      from (select cell, col, v, n, 1 + ${byColumn((index) => levelSql(source, layout, index, 'v'))} as bucket
        from (select cell, col, ${byColumn((index) => asText(dialect, categoryField(source, index)))} as v, sum(n) as n
          from ${combinations} combinations join (values ${members}) members (pack, col) using (pack) group by 1, 2, 3) by_value
        where v is not null) binned
      group by 1, 2, 3) counted
    group by 1, 2`;
}
