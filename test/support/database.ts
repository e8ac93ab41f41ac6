import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { inject } from 'vitest';
import { freePort } from './postgres-server.js';

const serverUrl = inject('postgresUrl');

/** False when tests run on the embedded PostgreSQL, which has one session and so cannot show races or roles. */
export const hasPostgres = Boolean(serverUrl);

async function runOn(url, text, params?) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query(text, params)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

async function embeddedDatabase() {
  const [{ PGlite }, { PGLiteSocketServer }] = await Promise.all([
    import('@electric-sql/pglite'),
    import('@electric-sql/pglite-socket'),
  ]);
  const port = await freePort();
  await new PGLiteSocketServer({ db: await PGlite.create(), port, host: '127.0.0.1', maxConnections: 50 }).start();
  return `postgres://postgres@127.0.0.1:${port}/postgres`;
}

/** An empty database, for a store or a warehouse. It lasts until the test run ends. */
export async function newDatabase() {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  if (hasPostgres) await runOn(`${serverUrl}/postgres`, `create database ${name}`);
  const url = hasPostgres ? `${serverUrl}/${name}` : await embeddedDatabase();
  return { url, run: (text, params?) => runOn(url, text, params) };
}
