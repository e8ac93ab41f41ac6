import type { Binning, Counting } from '../engine.js';
import { chunks } from '../sql-text.js';

// Hashing a key costs more than finding a bucket, so columns with few buckets share a key while its groups fit the cache.
const MOST_COMBINATIONS = 6000;
// Each pass unpacks the rows again, and too many keys in one overflow the cache.
const KEYS_PER_PASS = 40;

export const bucket = (value: string, edges: number[]): string => `width_bucket(${value}, '{${edges}}'::float8[])`;

const buckets = ({ edges }: Binning): number => edges.length + 1;
const combinations = (columns: Binning[]): number => columns.reduce((product, column) => product * buckets(column), 1);

function packed({ cell, columns }: Counting): Counting[] {
  const packs: Counting[] = [];
  for (const column of columns) {
    const last = packs.at(-1);
    if (last && combinations([...last.columns, column]) <= MOST_COMBINATIONS) last.columns.push(column);
    else packs.push({ cell, columns: [column] });
  }
  return packs;
}

/**
 * Each key is a number whose digits are the cell and then each column's bucket. "offset 0" hides the columns'
 * statistics, from which the planner would expect a group for every row.
 */
function histogram(relation: string, packs: Counting[]): string {
  const names = packs.map((_, pack) => `k${pack}`);
  const keys = packs.map(({ cell, columns }) =>
    columns.reduce(
      (key, column) => `(${key}) * ${buckets(column)} + coalesce(${bucket(column.value, column.edges)}, 0)`,
      cell,
    ),
  );
  const digits = packs.flatMap(({ columns }, pack) =>
    columns.map(
      (column, place) =>
        `(${[pack, column.index, combinations(columns), combinations(columns.slice(place + 1)), buckets(column)]})`,
    ),
  );
  return `select cell, col, string_agg(bucket || ',' || n, ',') as payload
    from (select k / per_cell as cell, col, k / place % base as bucket, sum(n) as n
      from (select case ${names.map((name, pack) => `when ${name} is not null then ${pack}`).join(' ')} end as pack,
          coalesce(${names}) as k, count(*) as n
        from (select ${keys.map((key, pack) => `${key} as ${names[pack]}`).join(', ')} from ${relation} offset 0) binned
        group by grouping sets (${names})) counted
      join (values ${digits}) digits (pack, col, per_cell, place, base) using (pack)
      group by 1, 2, 3) unpacked
    group by 1, 2`;
}

export function histograms(relation: string, countings: Counting[]): string[] {
  return chunks(countings.flatMap(packed), KEYS_PER_PASS).map((packs) => histogram(relation, packs));
}
