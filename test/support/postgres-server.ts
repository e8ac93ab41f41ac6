import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';

export const freePort = () =>
  new Promise<number>((resolve) => {
    const probe = net.createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });

/** The folder with PostgreSQL's server programs, if this machine has them. */
export function postgresFolder() {
  const debian = '/usr/lib/postgresql';
  const versions = fs.existsSync(debian) ? fs.readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...process.env.PATH.split(path.delimiter), ...versions.map((v) => path.join(debian, v, 'bin'))];
  return folders.find((folder) => fs.existsSync(path.join(folder, 'initdb')));
}

/** PostgreSQL refuses to run as root. */
export function serverUser() {
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

/** A scratch server on loopback. `url` lacks the database name. */
export async function startPostgres(settings = '') {
  const port = await freePort();
  const user = serverUser();
  const data = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-postgres-'));
  if (user.uid) fs.chownSync(data, user.uid, user.gid);
  const run = (tool, ...args) =>
    execFileSync(path.join(postgresFolder(), tool), ['-D', data, ...args], { ...user, cwd: data, stdio: 'ignore' });
  const options = `-p ${port} -k ${data} -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=200 ${settings}`;
  const start = () => run('pg_ctl', '-o', options, '-w', 'start');
  const halt = () => run('pg_ctl', '-m', 'immediate', 'stop');
  run('initdb', '--no-sync', '--auth=trust', '--username=postgres', '--encoding=UTF8');
  start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}`,
    start,
    halt,
    folder: data,
    async remove() {
      halt();
      // A teardown that blocks for seconds makes vitest report workers that would not end.
      await fs.promises.rm(data, { recursive: true, force: true });
    },
  };
}
