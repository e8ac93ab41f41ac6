import { asNumber } from '../fields.js';
import { type Run, refuseWhere, type TextColumn } from './cells.js';
import { duckDbDialect } from './dialect.js';

type Mark = '.' | ',';

// A first group never starts with 0, so 0.125 is not ambiguous.
const spelling = (decimal: Mark, thousands: Mark): string =>
  String.raw`[-+]?(\d*|[1-9]\d{0,2}([${thousands}]\d{2,3})*[${thousands}]\d{3})([${decimal}]\d*)?([eE][-+]?\d+)?`;
const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };
const AMBIGUOUS = String.raw`[-+]?[1-9]\d{0,2}[.,]\d{3}`;
const MISSING = "('na', 'n/a', 'none', 'nan', '-', '?')";

/** Drops the spaces, currency signs and per cent signs that spreadsheets add, and turns (5) and 5- into -5. */
function bare(text: string): string {
  const stripped = String.raw`regexp_replace(translate(${text}, '−－．，０１２３４５６７８９', '--.,0123456789'), '[\pZ''’%\p{Sc}]', '', 'g')`;
  return String.raw`regexp_replace(${stripped}, '^\((.+)\)$|^(.+)-$', '-\1\2')`;
}

function readWith(mark: Mark, text: string): string {
  const plain = mark === '.' ? `replace(${text}, ',', '')` : `replace(replace(${text}, '.', ''), ',', '.')`;
  return `case when regexp_full_match(${text}, '${SPELLINGS[mark]}') then try_cast(${plain} as double) end`;
}

function plainSql(text: string, mark: Mark): string {
  const pointed = mark === '.' ? text : `case when not contains(${text}, '.') then replace(${text}, ',', '.') end`;
  return `try_cast(${pointed} as double)`;
}

/** The number that a text spells, or null. The mark only settles texts that could be read either way. */
function numberSql(text: string, mark: Mark): string {
  const either = `coalesce(${readWith(mark, bare(text))}, ${readWith(mark === '.' ? ',' : '.', bare(text))})`;
  return `coalesce(${plainSql(text, mark)}, ${either} / if(suffix(${text}, '%'), 100, 1),
    case lower(${text}) when 'true' then 1 when 'false' then 0 end)`;
}

/** The decimal mark that the numbers show. Where they leave a value such as 1.234 in doubt, it is refused. */
export async function decimalMark(run: Run, columns: TextColumn[]): Promise<Mark> {
  const shows = async (mark: Mark): Promise<boolean> => {
    for (const { sql } of columns) {
      const sure = `regexp_full_match(${bare(sql)}, '${SPELLINGS[mark]}') and not regexp_full_match(${bare(sql)}, '${AMBIGUOUS}')`;
      if ((await run(`select 1 from cells where if(contains(${sql}, '${mark}'), ${sure}, false) limit 1`)).length > 0)
        return true;
    }
    return false;
  };
  const [point, comma] = [await shows('.'), await shows(',')];
  if (point !== comma) return point ? '.' : ',';
  for (const column of columns) {
    const fix = 'could have a decimal or a thousands mark. Set decimal: "." or decimal: "," beside "file".';
    await refuseWhere(run, column, `regexp_full_match(${bare(column.sql)}, '${AMBIGUOUS}')`, fix);
  }
  return '.';
}

/**
 * Stray text in a numeric column is missing, and counts in its null rate. A column of little else is refused, unless
 * it holds dates or intervals.
 */
export async function numbersSql(run: Run, column: TextColumn, mark: Mark): Promise<string> {
  // Most columns need only a cast, which costs a tenth as much.
  const plain = plainSql(column.sql, mark);
  const odd = await run(`select 1 from cells where ${plain} is null and ${column.sql} is not null limit 1`);
  if (odd.length === 0) return plain;
  const isWord = `if(${numberSql(column.sql, mark)} is null, lower(${column.sql}) not in ${MISSING}, false)`;
  const [[mostly] = []] = await run(`select count(*) filter (where ${isWord}) > count(${column.sql}) / 2 from cells`);
  const fix = 'is not a number, nor is most of that column. Correct it, or make the feature categorical.';
  if (!mostly) return numberSql(column.sql, mark);
  for (const kind of ['timestamptz', 'interval'] as const) {
    const sql = `try_cast(${column.sql} as ${kind})`;
    const [[most] = []] = await run(`select count(${sql}) > count(${column.sql}) / 2 from cells`);
    if (most) return asNumber(duckDbDialect, { sql, kind });
  }
  await refuseWhere(run, column, isWord, fix);
  return numberSql(column.sql, mark);
}

/** For a column whose use is not declared. Leading zeros mark a code, such as a postcode. */
export async function looksNumeric(run: Run, { sql }: TextColumn): Promise<boolean> {
  const isNumber = String.raw`${numberSql('v', '.')} is not null and regexp_matches(v, '\d') and not regexp_matches(v, '^0\d')`;
  const [[found] = []] = await run(`select count(*) filter (where ${isNumber}) > 0.95 * count(*)
    from (select ${sql} as v from cells where lower(${sql}) not in ${MISSING} limit 5000)`);
  return found === true;
}
