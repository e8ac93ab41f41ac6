import { SCORE } from '../config/catalog.js';
import type { Source } from '../config/model.js';
import { looksPersonal } from '../config/personal.js';
import type { Engine } from '../warehouse/engine.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type ColumnFacts, columnFacts, isWritable, openSource, writtenName } from './column-facts.js';

interface JsonKey {
  /** The column, and the keys down to the value. */
  path: string[];
  sql: string;
  isNumber: boolean;
}

const ROWS_READ = 20_000;
const DEEPEST = 3;
const MOST_KEYS = 200;
// A key that few rows have is data, such as a product's id in a map.
const LEAST_SHARE = 0.1;
// PostgreSQL cuts longer names short.
const LONGEST_NAME = 63;

async function keysUnder(engine: Engine, rows: string, object: string, path: string[]): Promise<JsonKey[]> {
  const { json, quote } = engine.dialect;
  if (!json) return [];
  const found = await engine.query(`select k, count(*), sum(case when t = 'number' then 1 else 0 end),
      sum(case when t = 'object' then 1 else 0 end), sum(case when t in ('null', 'array') then 1 else 0 end)
    from (${json.entries(object, rows)}) entries group by k
    having count(*) >= ${LEAST_SHARE} * (select count(*) from ${rows}) order by 2 desc, 1 limit ${MOST_KEYS}`);
  const keys: JsonKey[] = [];
  for (const [spelled, ...counts] of found) {
    const [key, [all = 0, numbers = 0, objects = 0, unusable = 0]] = [String(spelled), counts.map(Number)];
    if (all === unusable || looksPersonal(key) || !isWritable(key)) continue;
    const [inner, half] = [[...path, key], (all - unusable) / 2];
    if (objects <= half) keys.push({ path: inner, sql: `${object}->>${quote(key)}`, isNumber: numbers > half });
    else if (path.length < DEEPEST) keys.push(...(await keysUnder(engine, rows, `${object}->${quote(key)}`, inner)));
  }
  return keys;
}

/** The facts of a source's columns, with each JSON column replaced by the values inside it. */
export async function factsWithJson(warehouses: Warehouses, source: Source): Promise<ColumnFacts[]> {
  const plain = await columnFacts(warehouses, source);
  const { engine, described } = await openSource(warehouses, source);
  const { dialect } = engine;
  const rows = `(select * from ${described.relation} limit ${ROWS_READ}) p`;
  const keys: JsonKey[] = [];
  for (const { name } of plain.filter(({ holds }) => holds === 'other')) {
    const object = dialect.json?.from({ sql: writtenName(name), kind: described.require(name).kind });
    // What turns out not to be JSON stays a column that the draft leaves out.
    if (object) keys.push(...(await keysUnder(engine, rows, object, [name]).catch(() => [])));
  }

  const taken = new Set(plain.map(({ name }) => name.toLowerCase()));
  const named = new Map<string, JsonKey>();
  for (const key of keys) {
    const own = key.path.at(-1) as string;
    const isClear = /^\p{L}/u.test(own) && !(own === SCORE && isAmongFeatures(key.path[0]));
    const name = isClear && !taken.has(own.toLowerCase()) ? own : key.path.join('_');
    if (taken.has(name.toLowerCase()) || Buffer.byteLength(name) > LONGEST_NAME) continue;
    taken.add(name.toLowerCase());
    named.set(name, key);
  }
  if (named.size === 0) return plain;
  const columns = Object.fromEntries(
    [...named].map(([name, { sql, isNumber }]) => [name, isNumber ? dialect.parseNumber(`(${sql})`) : sql]),
  );
  const inner = await columnFacts(warehouses, { ...source, columns }, [...named.keys()]);
  return [
    ...plain.filter(({ name }) => !keys.some(({ path }) => path[0] === name)),
    ...inner.map((facts) => ({ ...facts, inJson: named.get(facts.name) })),
  ];
}

/** What a JSON column of this name holds went into the model, whatever its keys are called. */
export const isAmongFeatures = (column = ''): boolean => /feat|input|attribute/i.test(column);
