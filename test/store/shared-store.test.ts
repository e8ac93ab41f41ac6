import { fork } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openEmbeddedStore } from '../../src/store/embedded-store.js';
import { day, officeForTest } from '../support/office.js';
import { runCli } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';

const SERVE = path.resolve('test/faults/simulated-serve.mjs');

it('lends whole transactions, to its own user only', async () => {
  const folder = scratchFolder();
  const own = await openEmbeddedStore(folder, true);
  const borrowed = await openEmbeddedStore(folder);
  expect(statSync(path.join(folder, 'shared')).mode & 0o777).toBe(0o700);
  await own.query('create table things (at timestamptz, bytes bytea)');
  const thing = { at: new Date(0), bytes: new Uint8Array(300_000).fill(10) };
  const add = (sql) => sql.query('insert into things values ($1, $2)', [thing.at, thing.bytes]);

  await borrowed.transaction((sql) => Promise.all([add(sql), sql.query('select 1')]));
  await expect(borrowed.transaction((sql) => add(sql).then(() => Promise.reject(new Error('no'))))).rejects.toThrow(
    'no',
  );
  await expect(borrowed.transaction((sql) => add(sql).then(() => sql.query('select 1/0')))).rejects.toThrow('by zero');
  expect(await borrowed.query('select * from things')).toEqual([thing]);

  await expect(openEmbeddedStore(folder, true)).rejects.toThrow('Another process');
  await own.close();
  await expect(add(borrowed)).rejects.toThrow('has stopped');
});

it('lets gate run beside serve, which then reports the block', async () => {
  const office = await officeForTest();
  await office.bot.stop();
  await office.alter('charges = null', 34, 34);
  const cwd = scratchFolder();
  writeFileSync(path.join(cwd, 'driftwatch.yaml'), office.configText());
  // That day is not over, so only the gate can tell the bot of it.
  const wakeAt = `${day(34)}T15:00Z`;
  const serve = fork(SERVE, [wakeAt], { cwd, env: { ...office.env, DATABASE_URL: '' }, execArgv: [], stdio: 'ignore' });
  const ended = once(serve, 'exit');
  onTestFinished(() => void serve.kill('SIGKILL'));
  const wake = () => serve.send({ wakeAt }) && once(serve, 'message');
  await once(serve, 'message');
  await wake();
  expect(office.incident('`charges`')).toBeUndefined();

  const gate = await runCli(['gate', 'churn', '--date', day(34)], cwd);
  expect(gate).toMatchObject({ code: 1, stdout: expect.stringContaining('BLOCKED') });
  await wake();
  expect(office.incident('`charges`')).toBeDefined();
  serve.kill('SIGKILL');
  await ended;
  expect((await runCli(['audit', 'verify'], cwd)).stdout).toContain('intact');
});
