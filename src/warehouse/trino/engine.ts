import type { WarehouseSettings } from '../../config/model.js';
import type { ColumnKind, Engine } from '../engine.js';
import { tableOrQuery } from '../sql-text.js';
import { openClient } from './client.js';
import { trinoDialect } from './dialect.js';

const KINDS: [RegExp, ColumnKind][] = [
  [/^(tinyint|smallint|integer|bigint)$/, 'integer'],
  [/^(real|double|number|decimal\(.*\))$/, 'float'],
  [/^boolean$/, 'boolean'],
  [/^varchar/, 'text'],
  [/^date$/, 'date'],
  [/^timestamp.* with time zone$/, 'timestamptz'],
  [/^timestamp/, 'timestamp'],
];

/** Trino takes one statement a request, and ours start with `select` or `with`, so none can be made a write. */
export function openTrino(settings: WarehouseSettings): Engine {
  const { run, close } = openClient(settings);
  return {
    dialect: trinoDialect,
    relation: async (source) => tableOrQuery(source),
    describe: async (sql) =>
      (await run(`${sql} limit 0`)).columns.map(({ name, type }) => ({
        name,
        kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'other',
      })),
    query: async (sql) => (await run(sql)).rows,
    close,
  };
}
