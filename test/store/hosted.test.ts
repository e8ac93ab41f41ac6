import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkStore } from '../../src/setup/check-store.js';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { openPostgres } from '../../src/warehouse/postgres/engine.js';
import { hasPostgres, newDatabase } from '../support/database.js';
import { pgbouncer, serverFolder, throughPooler } from '../support/pgbouncer.js';
import { serverUser, startPostgres } from '../support/postgres-server.js';

function selfSigned(folder, name) {
  const [key, certificate] = ['key', 'crt'].map((ending) => path.join(folder, `${name}.${ending}`));
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -addext subjectAltName=DNS:${name}`.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { ...serverUser(), stdio: 'ignore' });
  return { key, certificate };
}

const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );

/** Whether the store, the warehouse and doctor each get in. */
async function weConnect(url) {
  async function warehouse() {
    const engine = openPostgres({ name: 'main', url, connections: 1, timeoutMs: 10_000 });
    await engine.query('select 1').finally(engine.close);
  }
  return [
    await succeeds(openPostgresStore(url).then((store) => store.close())),
    await succeeds(warehouse()),
    (await checkStore({ DATABASE_URL: url })).status === 'ok',
  ];
}

test.runIf(hasPostgres)('gets into a server that demands TLS exactly where psql does', async () => {
  const folder = serverFolder();
  const [own, other] = [selfSigned(folder, 'localhost'), selfSigned(folder, 'other')];
  const rules = path.join(folder, 'hba.conf');
  fs.writeFileSync(rules, 'hostssl all all 127.0.0.1/32 trust\n');
  const server = await startPostgres(
    `-c ssl=on -c ssl_cert_file=${own.certificate} -c ssl_key_file=${own.key} -c hba_file=${rules}`,
  );
  onTestFinished(server.remove);
  const modes = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'verify_full'];
  const queries = [
    '',
    ...modes.map((mode) => `?sslmode=${mode}`),
    ...modes.slice(2, 6).flatMap((mode) => [own, other].map((ca) => `?sslmode=${mode}&sslrootcert=${ca.certificate}`)),
  ];
  const outcomes = new Set();
  for (const host of ['localhost', '127.0.0.1']) {
    for (const query of queries) {
      const url = `${server.url.replace('127.0.0.1', host)}/postgres${query}`;
      const psql = spawnSync('psql', [url, '-c', 'select 1'], { env: { PATH: process.env.PATH, HOME: folder } });
      outcomes.add(psql.status);
      expect(await weConnect(url), url).toEqual(Array(3).fill(psql.status === 0));
    }
  }
  expect(outcomes).toEqual(new Set([0, 2]));
  expect(await weConnect(`${server.url}/postgres?ssl=true`)).toEqual([false, false, false]);
});

test.runIf(hasPostgres)('never goes without TLS when it is required', async () => {
  const { url } = await newDatabase();
  expect(await weConnect(`${url}?sslmode=require`)).toEqual([false, false, false]);
  expect(await weConnect(`${url}?sslmode=prefer`)).toEqual([true, true, true]);
});

test.runIf(hasPostgres && pgbouncer)(
  'instances migrate at once through a transaction pooler, and leave nothing behind',
  async () => {
    const { url, run } = await newDatabase();
    const pooled = await throughPooler(url, 3);
    const stores = await Promise.all([1, 2].map(() => openPostgresStore(pooled)));
    const held =
      "select from pg_locks join pg_database d on d.oid = database where locktype = 'advisory' and datname = current_database()";
    expect(await run(held)).toEqual([]);
    for (let turn = 0; turn < 3; turn++)
      expect(await stores[0].query('show search_path')).toEqual([{ search_path: '"$user", public' }]);
    await Promise.all(stores.map((store) => store.close()));
  },
);
