import { expect, onTestFinished, test } from 'vitest';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { hasPostgres, newDatabase } from '../support/database.js';

test.skipIf(!hasPostgres)('reads dates from a server that writes them day first', async () => {
  const { url, run } = await newDatabase();
  await run(`alter database ${new URL(url).pathname.slice(1)} set datestyle = 'SQL, DMY'`);
  const store = await openPostgresStore(url);
  onTestFinished(() => store.close());
  expect(await store.query("select date '2026-02-01' as day, timestamptz '2026-02-01 09:00Z' as at")).toEqual([
    { day: '2026-02-01', at: new Date('2026-02-01T09:00Z') },
  ]);
});
