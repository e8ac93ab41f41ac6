import { postgresFolder, startPostgres } from './postgres-server.js';

export default async function setup(project) {
  if (!postgresFolder() && process.env.CI) throw new Error('CI needs the PostgreSQL server programs.');
  if (!postgresFolder()) {
    console.warn(
      'No PostgreSQL server programs were found, so tests use the embedded PostgreSQL. This leaves out, as skipped, ' +
        'the tests of concurrency, roles, timeouts, restarts, pgbouncer and backups.',
    );
    project.provide('postgresUrl', '');
    return;
  }
  const server = await startPostgres();
  project.provide('postgresUrl', server.url);
  return server.remove;
}
