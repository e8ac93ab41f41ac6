import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished, vi } from 'vitest';
import { appendAudit, verifyAudit } from '../../src/store/audit-log.js';
import { openEmbeddedStore } from '../../src/store/embedded-store.js';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { newDatabase } from '../support/database.js';
import { runCli } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';

function startWriter(cwd) {
  const child = spawn(process.execPath, [path.resolve('test/store/writer.mjs')], { cwd, env: {} });
  const closed = once(child, 'close');
  const committed = [];
  createInterface(child.stdout).on('line', (line) => committed.push(Number(line)));
  async function kill() {
    child.kill('SIGKILL');
    await closed;
  }
  onTestFinished(kill);
  return { committed, kill };
}

const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 2 });

it('survives kills during its creation and its writes, and refuses a second process meanwhile', async () => {
  const cwd = scratchFolder();
  const folder = path.join(cwd, '.driftwatch');
  const creator = startWriter(cwd);
  await until(() => existsSync(path.join(folder, 'store.new', 'base')));
  await creator.kill();

  const writer = startWriter(cwd);
  await until(() => writer.committed.length > 0);
  // From another container, the holder's process id names nothing.
  writeFileSync(path.join(folder, 'lock'), '4194303');
  const second = await runCli(['audit', 'verify'], cwd);
  expect(second.code).toBe(2);
  expect(second.stderr).toMatch(/Another process is using .* set DATABASE_URL/);
  await writer.kill();

  const store = await openEmbeddedStore(folder);
  const check = await verifyAudit(store).finally(() => store.close());
  expect(check).toMatchObject({ intact: true });
  expect(check.head.seq).toBeGreaterThanOrEqual(writer.committed.at(-1));
});

it('refuses a store that a newer version has migrated', async () => {
  const { url, run } = await newDatabase();
  await (await openPostgresStore(url)).close();
  await run("insert into driftwatch_migrations (name, run_on) values ('999_later', now())");
  expect(await runCli(['audit', 'verify'], scratchFolder(), { DATABASE_URL: url })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('A newer Driftwatch wrote this store (migration 999_later). Upgrade'),
  });
});

it('says what to do about a damaged store, and never starts afresh over it', async () => {
  const whole = scratchFolder();
  const store = await openEmbeddedStore(path.join(whole, '.driftwatch'));
  await appendAudit(store, new Date(), [{ kind: 'run.done', model: 'churn', detail: {} }]);
  const [{ log }] = await store.query("select pg_relation_filepath('audit_log') as log");
  await store.close();
  const advice = {
    code: 2,
    stderr: expect.stringMatching(/^The embedded store .* cannot be read: .* restore a backup.*\n$/),
  };

  for (const damage of [(data) => writeFileSync(`${data}/global/pg_control`, ''), (data) => rmSync(`${data}/${log}`)]) {
    const copy = scratchFolder();
    cpSync(whole, copy, { recursive: true });
    damage(path.join(copy, '.driftwatch/store'));
    expect(await runCli(['audit', 'verify'], copy)).toMatchObject(advice);
  }

  const version = path.join(whole, '.driftwatch/store/PG_VERSION');
  renameSync(version, `${version}.moved`);
  expect(await runCli(['audit', 'verify'], whole)).toMatchObject(advice);
  renameSync(`${version}.moved`, version);
  expect((await runCli(['audit', 'verify'], whole)).stdout).toContain('Its head is 1:');
});
