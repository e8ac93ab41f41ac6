import { expect, test } from 'vitest';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { hasPostgres, newDatabase } from '../support/database.js';

test('an address that is not a PostgreSQL URL is refused before any connection', async () => {
  await expect(openPostgresStore('driftwatch')).rejects.toThrow('DATABASE_URL must start with postgres://.');
});

test.runIf(hasPostgres)('a role that cannot create tables is told so in one line', async () => {
  const { url, run } = await newDatabase();
  await run('create role store_reader login; revoke create on schema public from public');
  await expect(openPostgresStore(url.replace('postgres@', 'store_reader@'))).rejects.toThrow(
    /^Cannot open the store: .*permission denied.*Grant CREATE on its schema to the role in DATABASE_URL\.$/,
  );
});
