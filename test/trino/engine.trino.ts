import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { PERSONAL_VALUE } from '../../src/config/personal.js';
import { RejectedSql } from '../../src/warehouse/engine.js';
import { inspect } from '../../src/warehouse/inspect.js';
import { openTrino } from '../../src/warehouse/trino/engine.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { conformance } from '../warehouse/conformance.js';
import { createTable, modelOf, scratchFolder } from '../warehouse/tables.js';
import { startTrino } from './server.js';

const WORKERS = Number(process.env.TRINO_WORKERS ?? 0);
const TYPES = { timestamptz: 'timestamp(6) with time zone', timestamp: 'timestamp(6)' };
const folder = scratchFolder();
const open = (address, timeoutMs = 120_000) => openTrino({ name: 'main', url: address, connections: 2, timeoutMs });
let server: Awaited<ReturnType<typeof startTrino>>;
let url: string;

beforeAll(async () => {
  server = await startTrino(folder, WORKERS);
  url = `trino://tester@127.0.0.1:${server.port}/memory/default`;
  const nodes = async () => (await open(url).query("select 1 from system.runtime.nodes where state = 'active'")).length;
  await vi.waitFor(async () => expect(await nodes()).toBe(1 + WORKERS), { timeout: 120_000, interval: 1000 });
  // A node is active some seconds before it has announced its catalogs.
  const write = () => open(url).query('create table if not exists ready as select 1 as one');
  await vi.waitFor(write, { timeout: 120_000, interval: 1000 });
});
afterAll(() => server?.stop());

describe('conformance', () => {
  let tables = 0;
  async function add(types, rows) {
    const table = `t${tables++}`;
    await open(url).query(createTable(table, types, rows, TYPES));
    return { table: `memory.default.${table}` };
  }
  conformance(() => ({ url, add }), { propertyRuns: 3 });
});

describe('logging in over TLS', () => {
  const secure = (login, query = '') => `trino://${login}127.0.0.1:${server.tlsPort}?ca=${server.ca}${query}`;

  test('by password', async () => {
    const engine = open(secure(`reader:${encodeURIComponent(server.password)}@`));
    expect(await engine.query('select current_user')).toEqual([['reader']]);
  });

  test('by token', async () => {
    expect(await open(secure('', `&token=${server.token}`)).query('select current_user')).toEqual([['bearer']]);
  });

  test('a wrong password is named as the cause', async () => {
    await expect(open(secure('reader:wrong@')).query('select 1')).rejects.toThrow('login was refused');
  });

  test('a certificate that nobody vouches for is refused', async () => {
    const engine = open(`trino://127.0.0.1:${server.tlsPort}?token=${server.token}`);
    await expect(engine.query('select 1')).rejects.toThrow(/self.signed/);
  });
});

const numbers = (alias) => `unnest(sequence(1, 10000)) ${alias} (n)`;
const endless = (name) => `select sum(sin(a.n + b.n + c.n)) as ${name} from ${['a', 'b', 'c'].map(numbers)}`;
const stateOf = (name) =>
  open(url).query(`select state, error_code from system.runtime.queries where query = '${endless(name)}'`);

test('the server ends a query that passes the timeout', async () => {
  await expect(open(url, 1500).query(endless('late'))).rejects.toThrow(/exceeded.*time limit/i);
  expect(await stateOf('late')).toEqual([['FAILED', 'EXCEEDED_TIME_LIMIT']]);
});

test('closing ends a query on the server', async () => {
  const engine = open(url);
  const failure = expect(engine.query(endless('abandoned'))).rejects.toThrow('stopping');
  await vi.waitFor(async () => expect(await stateOf('abandoned')).toEqual([['RUNNING', null]]), 60_000);
  await engine.close();
  await failure;
  await vi.waitFor(async () => expect(await stateOf('abandoned')).toEqual([['FAILED', 'USER_CANCELED']]), 60_000);
});

test('SQL from the configuration cannot write', async () => {
  await open(url).query('create table kept as select 1 as n');
  for (const sql of ['drop table kept', 'select 1) p; drop table kept; select * from (select 1']) {
    const model = modelOf({ predictions: { sql, time: 't', score: 's' }, reference: { table: 'kept' } }, url);
    await expect(inspect(openWarehouses(), model, { labels: false })).rejects.toThrow('Cannot read the SQL');
  }
  expect(await open(url).query('select n from kept')).toEqual([[1]]);
});

test('a missing column is a rejection, so that one feature does not fail the rest', async () => {
  await expect(open(url).describe('select absent from (values 1) v (n)')).rejects.toBeInstanceOf(RejectedSql);
});

test('a user who may set no session property can query, and a late query is still ended', async () => {
  const engine = open(url.replace('tester@', 'restricted@'), 5000);
  expect(await engine.query('select current_user')).toEqual([['restricted']]);
  await expect(engine.query(endless('unlimited'))).rejects.toThrow('time limit');
  await vi.waitFor(async () => expect(await stateOf('unlimited')).toContainEqual(['FAILED', 'USER_CANCELED']), 60_000);
});

test('personal values are told from others as in JavaScript', async () => {
  const { dialect, query } = open(url);
  const values = ['a@example.org', '+44 20 7946 0000', '192.0.2.7', 'basic', '2026-03-01'];
  const matches = values.map((value) => dialect.matches(dialect.quote(value), dialect.quote(PERSONAL_VALUE)));
  expect(await query(`select ${matches}`)).toEqual([[true, true, true, false, false]]);
});
