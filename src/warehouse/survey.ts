import { LIMITS } from '../config/limits.js';
import { type EdgeOptions, numericBins, ranksNeeded } from '../profile/edges.js';
import type { Level, NumericBins } from '../profile/layout.js';
import { at } from '../stats/arrays.js';
import { levelKeySql, NAME_LENGTH } from './count-sql.js';
import { asText, isFiniteSql } from './fields.js';
import type { Inspected } from './inspect.js';
import { categoryField, columnRoles, rowsSql, type Selection } from './rows.js';
import { chunks } from './sql-text.js';

const COLUMNS_PER_QUERY = 6;

async function inChunks<T>(columns: number[], read: (chunk: number[]) => Promise<T[]>): Promise<Map<number, T>> {
  const found = (await Promise.all(chunks(columns, COLUMNS_PER_QUERY).map(read))).flat();
  return new Map(columns.map((index, position) => [index, found[position] as T]));
}

/** Bins at the exact quantiles of each numeric column. The warehouse ranks the values and returns about 250 of them. */
export function surveyNumbers(
  source: Inspected,
  selection: Selection,
  options: (index: number) => EdgeOptions,
): Promise<Map<number, NumericBins>> {
  const { engine } = source;
  const finite = (index: number): string => isFiniteSql(engine.dialect, `c${index}`);
  return inChunks(selection.columns, async (columns) => {
    const counted = columns.map((index) => `count(*) filter (where ${finite(index)})`);
    const [row = []] = await engine.query(`${rowsSql(source, { ...selection, columns })} select ${counted} from r`);
    const counts = row.map(Number);
    const ranked = columns.map(
      (index, position) => `select ${position}, place - 1, v
        from (select c${index} as v, row_number() over (order by c${index}) as place from r where ${finite(index)}) ranked
        where place in (${[0, ...ranksNeeded(at(counts, position)).map((rank) => rank + 1)]})`,
    );
    const rows = await engine.query(
      `${rowsSql(source, { ...selection, columns, reused: true })} ${ranked.join('\nunion all\n')}`,
    );
    const values = new Map(rows.map(([position, rank, value]) => [`${position} ${rank}`, Number(value)]));
    return columns.map((index, position) =>
      numericBins(at(counts, position), (rank) => values.get(`${position} ${rank}`) as number, options(index)),
    );
  });
}

const byValue = (text: string): string =>
  `(select v, count(*) as n from (select ${text} as v from r) spelled where v is not null group by v) counted`;

/** The most frequent values of each categorical column. Ties go by hash, which is the same in every engine. */
export function surveyCategories(source: Inspected, selection: Selection, salt: string): Promise<Map<number, Level[]>> {
  const { dialect } = source.engine;
  const roles = columnRoles(source.model);
  return inChunks(selection.columns, async (columns) => {
    const leading = columns.map((index, position) => {
      const shown = roles[index]?.sensitive ? 'false' : `n >= ${LIMITS.rowsToShowValue}`;
      return `(select ${position}, n, ${levelKeySql(dialect, salt, 'v')}, case when ${shown} then substr(v, 1, ${NAME_LENGTH}) end
        from ${byValue(asText(dialect, categoryField(source, index)))} order by 2 desc, 3 limit ${LIMITS.categoryLevels})`;
    });
    const rows = await source.engine.query(`${rowsSql(source, { ...selection, columns, reused: true })}
      select * from (${leading.join('\nunion all\n')}) levels (col, n, hashed, shown) order by n desc, hashed`);
    return columns.map((_, position) =>
      rows.flatMap(([column, , key, name]) =>
        Number(column) === position ? { key: String(key), ...(name === null ? {} : { name: String(name) }) } : [],
      ),
    );
  });
}

/** For each segment column, its largest values that enough rows hold to be named. */
export function surveySegments(source: Inspected, selection: Selection): Promise<string[][]> {
  return Promise.all(
    source.segments.map(async (field) => {
      const extra = { segment: asText(source.engine.dialect, field) };
      const rows = await source.engine.query(`${rowsSql(source, { ...selection, columns: [], extra })}
        select v from ${byValue('segment')} where n >= ${LIMITS.rowsToShowValue} order by n desc, v limit ${LIMITS.segmentLevels}`);
      return rows.map(([value]) => String(value));
    }),
  );
}
