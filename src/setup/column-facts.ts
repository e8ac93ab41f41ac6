import type { Source } from '../config/model.js';
import { hasPersonalName, PERSONAL_VALUE, snake } from '../config/personal.js';
import { Described } from '../warehouse/described.js';
import type { ColumnKind, Engine } from '../warehouse/engine.js';
import { asNumber, isNumeric } from '../warehouse/fields.js';
import { isNumberTimeSql } from '../warehouse/number-times.js';
import { chunks, identifier } from '../warehouse/sql-text.js';
import type { Warehouses } from '../warehouse/warehouses.js';

/** What aggregates over a source's first rows say of one column. */
export interface ColumnFacts {
  name: string;
  holds: 'numbers' | 'times' | 'words' | 'other';
  /** Times can be kept as numbers too. */
  numeric: boolean;
  /** By its name, or by most of its values. */
  personal: boolean;
  /** Rows that have a value. */
  filled: number;
  distinct: number;
  /** Rows whose value lies between 0 and 1, and their mean. */
  fractions: number;
  mean: number;
  /** For a value inside JSON: the column and keys that lead to it, and the SQL that picks it out. */
  inJson?: { path: string[]; sql: string };
  /** As the user's own file gives it. */
  importance?: number;
}

const ROWS_READ = 200_000;
const COLUMNS_PER_QUERY = 10;
const FACTS_PER_COLUMN = 8;
const DATE_LIKE = String.raw`^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|[A-Za-z]{3,9} \d{1,2},? \d{4})([ T,]|$)`;
// Ids can be numbers of the same size as Unix times, so the name must suggest a time too.
const TIME_NAME = /(^|_)(time|timestamp|date|datetime|epoch|ts|dt|ds|day|at)(_|$)/;
// Whole numbers kept as text may be codes.
const DECIMAL = '^-?[0-9]*[.][0-9]+([eE][-+]?[0-9]+)?$';
const JSON_LIKE = '^ *[{] *"';
const TIME_KINDS: ColumnKind[] = ['date', 'timestamp', 'timestamptz'];

function holdings(kind: ColumnKind, mostlyDates: boolean, mostlyJson: boolean): ColumnFacts['holds'] {
  if (mostlyDates || TIME_KINDS.includes(kind)) return 'times';
  if (mostlyJson || kind === 'other') return 'other';
  return kind === 'interval' || isNumeric({ sql: '', kind }) ? 'numbers' : 'words';
}

// Any other bare word might be one that SQL reserves.
const PLAIN_NAME =
  /^(?!current_|session_|system_)[a-z]+_[a-z0-9_]+$|^(model|features?|inputs?|outputs?|request|response|payload|meta(data)?|extra|shadow|mode|scores?|probabilities)$/;

export const writtenName = (column: string): string => (PLAIN_NAME.test(column) ? column : identifier(column));

/** Text from the data that a configuration can hold without taking it for a variable. */
export const isWritable = (text: string): boolean => !/\$\{|\p{Cc}/u.test(text);

export async function openSource(
  warehouses: Warehouses,
  source: Source,
): Promise<{ engine: Engine; described: Described }> {
  const engine = await warehouses.engineFor(source);
  return {
    engine,
    described: await Described.of(engine, source, 'p', { uses: [], zones: { days: 'UTC', clock: 'UTC' } }),
  };
}

export async function columnFacts(warehouses: Warehouses, source: Source, only?: string[]): Promise<ColumnFacts[]> {
  const { engine, described } = await openSource(warehouses, source);
  const { dialect } = engine;

  function aggregates(name: string): string[] {
    const field = described.require(name);
    if (field.kind === 'other') return [`count(${field.sql})`, ...Array(FACTS_PER_COLUMN - 1).fill('0')];
    const number = asNumber(dialect, field);
    const ofFractions = (aggregate: string): string =>
      isNumeric(field) || field.kind === 'text'
        ? `${aggregate}(${number}) filter (where ${number} between 0 and 1)`
        : '0';
    const textsLike = (pattern: string): string =>
      field.kind === 'text' ? `count(*) filter (where ${dialect.matches(field.sql, dialect.quote(pattern))})` : '0';
    return [
      `count(${field.sql})`,
      `count(distinct ${field.sql})`,
      isNumeric(field) && TIME_NAME.test(snake(name))
        ? `count(*) filter (where ${isNumberTimeSql(number)})`
        : textsLike(DATE_LIKE),
      textsLike(JSON_LIKE),
      textsLike(PERSONAL_VALUE),
      ...['count', 'avg'].map(ofFractions),
      textsLike(DECIMAL),
    ];
  }

  const asked = described.columns.filter(({ name }) => only?.includes(name) ?? true);
  const facts = chunks(asked, COLUMNS_PER_QUERY).map(async (columns) => {
    const [row = []] = await engine.query(
      `select ${columns.flatMap(({ name }) => aggregates(name))} from (select * from ${described.relation} limit ${ROWS_READ}) p`,
    );
    return columns.map(({ name, kind }, index): ColumnFacts => {
      const own = row.slice(index * FACTS_PER_COLUMN).map(Number);
      const [filled = 0, distinct = 0, dates = 0, json = 0, identifying = 0, fractions = 0, mean = 0, decimals = 0] =
        own;
      const isAmount = decimals > filled / 2 && distinct > 10 && !/version/i.test(name);
      const holds = holdings(isAmount ? 'float' : kind, dates > filled / 2, json > filled / 2);
      const personal = hasPersonalName(name) || (!isAmount && identifying > filled / 2);
      const numeric = isNumeric({ sql: '', kind });
      return { name, holds, personal, numeric, filled, distinct, fractions: holds === 'words' ? 0 : fractions, mean };
    });
  });
  return (await Promise.all(facts)).flat();
}
