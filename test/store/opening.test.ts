import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished, vi } from 'vitest';
import { verifyAudit } from '../../src/store/audit-log.js';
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
  return { pid: child.pid, committed, kill };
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
  const second = await runCli(['audit', 'verify'], cwd);
  expect(second.code).toBe(2);
  expect(second.stderr).toMatch(new RegExp(`Process ${writer.pid} is using .* set DATABASE_URL`));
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
