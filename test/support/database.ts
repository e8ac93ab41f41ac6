import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { inject, onTestFinished, TestRunner } from 'vitest';
import { startEmbeddedServer } from './embedded-server.js';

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
  const { url, stop } = await startEmbeddedServer();
  // Each one holds hundreds of megabytes.
  if (TestRunner.getCurrentTest()) onTestFinished(stop);
  return url;
}

/** An empty database, for a store or a warehouse. It lasts at least as long as the test, or file, that asks. */
export async function newDatabase() {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  if (hasPostgres) await runOn(`${serverUrl}/postgres`, `create database ${name}`);
  const url = hasPostgres ? `${serverUrl}/${name}` : await embeddedDatabase();
  return { url, run: (text, params?) => runOn(url, text, params) };
}
