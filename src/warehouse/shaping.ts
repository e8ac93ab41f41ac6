import { UserError } from '../config/errors.js';
import type { Shaping } from '../config/model.js';
import { type Column, type Engine, type Reading, RejectedSql } from './engine.js';
import { enclosed, identifier } from './sql-text.js';

interface Rows {
  /** Ends with its alias. */
  relation: string;
  columns: Column[];
}

const sqlOf = ({ columns = {} }: Shaping, name: string): string | undefined =>
  Object.entries(columns).find(([computed]) => computed.trim().toLowerCase() === name.trim().toLowerCase())?.[1];

/** How to read the source's own columns. A computed column's use passes to its input only if it merely renames that. */
export function readingBeneath(shaping: Shaping, reading: Reading): Reading {
  const expressions = [...Object.values(shaping.columns ?? {}), ...(shaping.where ? [shaping.where] : [])];
  const uses = reading.uses.flatMap(([name, use]): Reading['uses'] => {
    const sql = sqlOf(shaping, name);
    if (sql === undefined) return [[name, use]];
    const [, bare, quoted] = /^(?:([a-z_]\w*)|"([^"]+)")$/i.exec(sql) ?? [];
    const renamed = bare ?? quoted;
    return renamed ? [[renamed, use]] : [];
  });
  return { ...reading, uses, sql: reading.sql === undefined ? undefined : [reading.sql, ...expressions].join('\n') };
}

/** Adds a source's computed columns and applies its condition. Engines flatten these subqueries, so indexes still serve. */
export async function shape(
  engine: Engine,
  shaping: Shaping,
  own: Rows & { name: string; alias: string },
): Promise<Rows> {
  const { alias, name } = own;
  const describe = (sql: string, what: string): Promise<Column[]> =>
    engine.describe(sql).catch((error: unknown) => {
      throw error instanceof RejectedSql ? new UserError(`${what} fails on ${name}: ${error.message}`) : error;
    });
  let { relation, columns } = own;
  if (shaping.columns) {
    const computed = Object.entries(shaping.columns);
    const list = [
      ...columns.filter((column) => !sqlOf(shaping, column.name)).map((column) => identifier(column.name)),
      ...computed.map(([column, sql]) => `${enclosed(sql)} as ${identifier(column)}`),
    ];
    relation = `(select ${list.join(', ')} from ${own.relation}) ${alias}`;
    columns = await describe(`select * from ${relation}`, '"columns"').catch(async (error: unknown) => {
      for (const [column, sql] of computed)
        await describe(`select ${enclosed(sql)} from ${own.relation}`, `"${column}" under "columns"`);
      throw error;
    });
  }
  if (shaping.where) {
    relation = `(select * from ${relation} where ${enclosed(shaping.where)}) ${alias}`;
    await describe(`select * from ${relation}`, '"where"');
  }
  return { relation, columns };
}
