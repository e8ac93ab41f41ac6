import { readFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import { isNumeric } from '../warehouse/fields.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type ColumnFacts, openSource } from './column-facts.js';

type Table = { columns: string[]; data: unknown[][] };

/** MLflow writes a map of feature to importance when it logs a booster, and `columns` with `data` when it logs a table. */
function jsonTable(file: string): Table {
  try {
    const found = JSON.parse(readFileSync(file, 'utf8'));
    if (Array.isArray(found.columns) && Array.isArray(found.data)) return found;
    return { columns: ['feature', 'importance'], data: Object.entries(found) };
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
}

async function fileTable(warehouses: Warehouses, file: string): Promise<Table> {
  const { engine, described } = await openSource(warehouses, { kind: 'file', file: path.resolve(file) });
  const columns = described.columns.map(({ name }) => name);
  const values = columns
    .map((name) => described.require(name))
    .map((one) => (isNumeric(one) ? `cast(${one.sql} as double)` : one.sql));
  return {
    columns,
    data: await engine.query(`select ${values} from ${described.relation} limit ${10 * LIMITS.features}`),
  };
}

/** By each feature's name in lower case. A coefficient counts by its size, and any other value below zero as none. */
async function readImportances(warehouses: Warehouses, file: string): Promise<Map<string, number>> {
  const { columns, data } = /\.json$/i.test(file) ? jsonTable(file) : await fileTable(warehouses, file);
  const holding = (type: string): number[] =>
    [...columns.keys()].filter((at) => data.every((row) => typeof row?.[at] === type));
  const [[names], numbers] = [holding('string'), holding('number')];
  const values =
    numbers.length === 1
      ? numbers[0]
      : numbers.find((at) => /importance|gain|shap|weight|coef/i.test(`${columns[at]}`));
  if (data.length === 0 || names === undefined || values === undefined)
    throw new UserError(
      `${file} does not list importances. Give it a column "feature" of names and a column "importance" of numbers.`,
    );
  const size = (value: number): number => (/coef/i.test(`${columns[values]}`) ? Math.abs(value) : Math.max(0, value));
  return new Map(
    data.map((row) => [String(row[names]).toLowerCase(), Number(size(row[values] as number).toPrecision(4))]),
  );
}

export async function withImportances(
  warehouses: Warehouses,
  columns: ColumnFacts[],
  file: string,
): Promise<ColumnFacts[]> {
  const importances = await readImportances(warehouses, file);
  const weighed = columns.map((column) => ({ ...column, importance: importances.get(column.name.toLowerCase()) }));
  if (weighed.some(({ importance }) => importance !== undefined)) return weighed;
  throw new UserError(
    `No feature in ${file} is a column of the predictions. Its first is "${[...importances.keys()][0]}".`,
  );
}
