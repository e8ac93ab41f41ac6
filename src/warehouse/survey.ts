import { LIMITS } from '../config/limits.js';
import { CONTACT_VALUE, PERSONAL_VALUE } from '../config/personal.js';
import { allFinished } from '../plumbing/all-finished.js';
import { type EdgeOptions, numericBins, ranksNeeded } from '../profile/edges.js';
import type { Level, NumericBins } from '../profile/layout.js';
import { clamp } from '../stats/arrays.js';
import { looksUnlike, NAME_LENGTH } from './bin-sql.js';
import { asText, isFiniteSql, sumWhere } from './fields.js';
import type { Inspected } from './inspect.js';
import { levelKeySql } from './level-keys.js';
import { refuseNonNumbers } from './misreadings.js';
import { type ColumnRole, categoryField, columnRoles, rowsSql, type Selection } from './rows.js';
import { chunks } from './sql-text.js';

// Columns that share a query share a read of the table. A large reference takes them singly, to stay within the timeout.
const MOST_COLUMNS_PER_QUERY = 24;
const VALUES_PER_QUERY = 3_000_000;

/** Columns of a reference, and about how many rows it has. */
export type Surveyed = Selection & { rows: number };

/** Runs a query over `r` for each column. Its first field is the column's index, by which the answers are returned. */
async function forColumns(
  source: Inspected,
  selection: Surveyed,
  select: (index: number) => string,
): Promise<Map<number, unknown[][]>> {
  const size = clamp(Math.floor(VALUES_PER_QUERY / (selection.rows || 1)), 1, MOST_COLUMNS_PER_QUERY);
  const answers = await allFinished(
    chunks(selection.columns, size).map((columns) => {
      const rows = rowsSql(source, { ...selection, columns, reused: columns.length > 1 });
      return source.engine.query(`${rows} ${columns.map(select).join('\nunion all\n')}`);
    }),
  );
  const found = new Map(selection.columns.map((index): [number, unknown[][]] => [index, []]));
  for (const [index, ...fields] of answers.flat()) found.get(Number(index))?.push(fields);
  return found;
}

/** Bins at the exact quantiles of each numeric column. The warehouse ranks the values and returns about 250 of them. */
export async function surveyNumbers(
  source: Inspected,
  selection: Surveyed,
  options: (index: number) => EdgeOptions,
): Promise<Map<number, NumericBins>> {
  if (selection.columns.length === 0) return new Map();
  const { engine } = source;
  const finite = (index: number): string => isFiniteSql(engine.dialect, `c${index}`);
  const counted = selection.columns.map((index) => sumWhere('1', finite(index)));
  const [counts = []] = await engine.query(`${rowsSql(source, selection)} select ${counted} from r`);
  const valuesIn = (index: number): number => Number(counts[selection.columns.indexOf(index)]);
  for (const index of selection.columns) if (valuesIn(index) === 0) await refuseNonNumbers(source, selection, index);
  const ranked = await forColumns(
    source,
    selection,
    (index) => `select ${index}, place - 1, v
      from (select c${index} as v, row_number() over (order by c${index}) as place from r where ${finite(index)}) ranked
      where place in (${[0, ...ranksNeeded(valuesIn(index)).map((rank) => rank + 1)]})`,
  );
  return new Map(
    [...ranked].map(([index, rows]) => {
      const values = new Map(rows.map(([rank, value]) => [Number(rank), Number(value)]));
      return [index, numericBins(valuesIn(index), (rank) => values.get(rank) as number, options(index))];
    }),
  );
}

const byValue = (text: string): string =>
  `(select v, count(*) as n from (select ${text} as v from r) spelled where v is not null group by v) counted`;

/** The most frequent values of each categorical column. Ties go by hash, which is the same in every engine. */
export async function surveyCategories(
  source: Inspected,
  selection: Surveyed,
  salt: string,
): Promise<Map<number, Level[]>> {
  const { dialect } = source.engine;
  const leading = await forColumns(source, selection, (index) => {
    const { sensitive, marked } = columnRoles(source.model)[index] as ColumnRole;
    const harmless = marked === false ? 'true' : looksUnlike(dialect, 'v', PERSONAL_VALUE);
    const shown = sensitive ? 'false' : `n >= ${LIMITS.rowsToShowValue} and ${harmless}`;
    return `select * from (select ${index} as col, n, ${levelKeySql(dialect, source.model, salt, 'v')} as hashed,
        case when ${shown} then substr(v, 1, ${NAME_LENGTH}) end as shown
      from ${byValue(asText(dialect, categoryField(source, index)))} order by 2 desc, 3 limit ${LIMITS.categoryLevels}) levels`;
  });
  const levelsIn = (rows: unknown[][]): Level[] =>
    rows
      .sort(([rowsA, keyA], [rowsB, keyB]) => Number(rowsB) - Number(rowsA) || (String(keyA) < String(keyB) ? -1 : 1))
      .map(([, key, name]) => ({ key: String(key), ...(name === null ? {} : { name: String(name) }) }));
  return new Map([...leading].map(([index, rows]) => [index, levelsIn(rows)]));
}

/** For each segment column, its largest values that enough rows hold to be named. Ids are fine here, such as a tenant's. */
export function surveySegments(source: Inspected, selection: Selection): Promise<string[][]> {
  return Promise.all(
    source.segments.map(async (field) => {
      const extra = { segment: asText(source.engine.dialect, field) };
      const rows = await source.engine.query(`${rowsSql(source, { ...selection, columns: [], extra })}
        select v from ${byValue('segment')} where n >= ${LIMITS.rowsToShowValue} and ${looksUnlike(source.engine.dialect, 'v', CONTACT_VALUE)}
        order by n desc, v limit ${LIMITS.segmentLevels}`);
      return rows.map(([value]) => String(value));
    }),
  );
}
