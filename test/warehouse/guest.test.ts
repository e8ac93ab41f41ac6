import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DayReader } from '../../src/history/read-days.js';
import { daysCovered, reachesBackTo } from '../../src/warehouse/probes.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { hasPostgres, newDatabase } from '../support/database.js';
import { pgbouncer, serverFolder, throughPooler } from '../support/pgbouncer.js';
import { freePort, postgresFolder, serverUser, startPostgres } from '../support/postgres-server.js';
import { modelOf } from './tables.js';

const SCORES = `create table scores (at timestamptz, p float8) partition by range (at);
  create table january partition of scores for values from ('2026-01-01Z') to ('2026-02-01Z');
  create table february partition of scores for values from ('2026-02-01Z') to ('2026-03-01Z');
  insert into scores select timestamptz '2026-01-01Z' + i * interval '1 hour', 0.5 from generate_series(0, 1000) i`;

async function visit(warehouse, predictions = { table: 'scores' }) {
  const reference = { from: '2026-01-01', to: '2026-01-31' };
  const model = modelOf({ predictions: { ...predictions, time: 'at', score: 'p' }, reference }, warehouse);
  const statements = [];
  const warehouses = openWarehouses({ onSql: (sql) => statements.push(sql) });
  onTestFinished(() => warehouses.close());
  const source = () => new DayReader(warehouses, model, undefined).source();
  async function rowsOn(day) {
    const totals = await new DayReader(warehouses, model, undefined).census([day], 1);
    return totals.get(day)[0][1].rows;
  }
  return { engine: await warehouses.engineFor(model.predictions.source), statements, rowsOn, source };
}

async function withScores() {
  const database = await newDatabase();
  await database.run(SCORES);
  return database;
}

async function ask(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query({ text: sql, rowMode: 'array' }).finally(() => client.end())).rows;
}

test('numbers that are no time are refused, or left out if they are few', async () => {
  const { url, run } = await newDatabase();
  await run(`create table scores as select 0 as at, 0.5 as p from generate_series(1, 150);
    insert into scores select unnest(array[99991231, 20260231, 20260100, 20240229, 20260330]), 0.5`);
  const { source } = await visit(url);
  await expect(source()).rejects.toThrow(/"at" .* no time in 151 of 155 rows/);
  await run('insert into scores select 20250101, 0.5 from generate_series(1, 15000)');
  expect(await daysCovered(await source(), new Date('2026-04-01'))).toEqual({ from: '2024-02-29', to: '2026-03-30' });
  expect(await reachesBackTo(await source(), '2024-02-28')).toBe(false);
  await run('delete from scores; insert into scores values (7, 0.5)');
  await expect(source()).rejects.toThrow('holds neither dates nor times');
});

describe.skipIf(!hasPostgres)('as a guest in PostgreSQL', () => {
  test('SQL from the configuration cannot write', async () => {
    const { url, run } = await withScores();
    await run("create function wipe() returns int language sql as 'delete from scores returning 1'");
    const calling = await visit(url, { sql: 'select * from scores where wipe() = 1' });
    await expect(calling.rowsOn('2026-01-02')).rejects.toThrow('read-only transaction');
    const chained = await visit(url, { sql: 'select 1) a; commit; delete from scores; select * from (select 1' });
    await expect(chained.rowsOn('2026-01-02')).rejects.toThrow('multiple commands');
    expect(await run('select count(*)::int from scores')).toEqual([{ count: 1001 }]);
  });

  test('the server ends a query that passes the timeout', async () => {
    const { url, run } = await newDatabase();
    const { engine } = await visit({ url, timeout: '0.2s' });
    await expect(engine.query('select pg_sleep(60)')).rejects.toThrow(
      /statement timeout.*raise the warehouse's "timeout"/,
    );
    expect(
      await run("select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"),
    ).toEqual([]);
  });

  test("a day's query reads one partition", async () => {
    const { url, run } = await withScores();
    const { rowsOn, statements } = await visit(url);
    expect(await rowsOn('2026-02-03')).toBe(24);
    const plan = JSON.stringify(await run(`explain ${statements.at(-1)}`));
    expect([plan.includes('january'), plan.includes('february')]).toEqual([false, true]);
  });

  test('no more queries run at once than "connections" allows', async () => {
    const { engine } = await visit({ url: (await newDatabase()).url, connections: 3 });
    const answers = await Promise.all(
      Array.from({ length: 9 }, () => engine.query('select pg_backend_pid(), pg_sleep(0.05)')),
    );
    expect(new Set(answers.map(([[backend]]) => backend)).size).toBe(3);
  });

  test('a look at a plan fails as any query does, naming the warehouse', async () => {
    const { engine } = await visit(`postgres://postgres@127.0.0.1:${await freePort()}/ml`);
    await expect(engine.narrows('scores', 'true')).rejects.toThrow(/Could not read warehouse.*host and port/);
  });

  test('a connection that a long query leaves silent is probed within a minute', async () => {
    const { engine } = await visit((await newDatabase()).url);
    const probing = vi.spyOn(Socket.prototype, 'setKeepAlive');
    onTestFinished(() => probing.mockRestore());
    await engine.query('select 1');
    expect(probing).toHaveBeenCalledWith(true, 30_000);
  });

  test("a date is spelled the same whatever the server's style", async () => {
    const { url, run } = await newDatabase();
    await run(`alter database ${new URL(url).pathname.slice(1)} set datestyle = 'SQL, DMY'`);
    const { engine } = await visit(url);
    expect(await engine.query("select cast(date '2026-02-01' as text)")).toEqual([['2026-02-01']]);
  });

  test.skipIf(!pgbouncer)('it works through pgbouncer in transaction mode, and leaves no setting behind', async () => {
    const url = await throughPooler((await withScores()).url, 1);
    const { rowsOn } = await visit(url);
    expect(await Promise.all(['2026-01-02', '2026-01-03', '2026-02-11'].map(rowsOn))).toEqual([24, 24, 17]);
    expect(
      await ask(url, "select current_setting('statement_timeout'), current_setting('transaction_read_only')"),
    ).toEqual([['0', 'off']]);
  });

  test('a query that a replica cancels is run again', async () => {
    // A copy of the shared server would take in every other test's databases.
    const server = await startPostgres();
    onTestFinished(server.remove);
    const primary = `${server.url}/postgres`;
    await ask(primary, SCORES);
    const [port, folder] = [await freePort(), serverFolder()];
    const programs = path.dirname(fs.realpathSync(path.join(postgresFolder(), 'initdb')));
    const tool = (name, ...args) =>
      execFileSync(path.join(programs, name), ['-D', 'data', ...args], {
        ...serverUser(),
        cwd: folder,
        stdio: 'ignore',
      });
    tool('pg_basebackup', '-d', primary, '--write-recovery-conf', '--checkpoint=fast', '--no-sync');
    const options = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=200 -c max_standby_streaming_delay=0`;
    tool('pg_ctl', '-o', options, '-w', 'start');
    onTestFinished(() => void tool('pg_ctl', '-m', 'immediate', 'stop'));
    const url = primary.replace(/:\d+/, `:${port}`);
    const { engine } = await visit(url);

    // It waits only while the table has rows, so an answer of 0 can come only from a second run.
    const answer = engine.query('select count(*)::int, pg_sleep(least(count(*), 100)) from january');
    await vi.waitFor(
      async () => expect(await ask(url, "select 1 from pg_stat_activity where wait_event = 'PgSleep'")).toHaveLength(1),
      20_000,
    );
    await ask(primary, 'truncate january');
    expect(await answer).toEqual([[0, '']]);
  });
});
