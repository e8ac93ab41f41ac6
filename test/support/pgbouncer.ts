import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pg from 'pg';
import { onTestFinished, vi } from 'vitest';
import { freePort, serverUser } from './postgres-server.js';

export const pgbouncer = [...process.env.PATH.split(path.delimiter), '/usr/sbin']
  .map((bin) => path.join(bin, 'pgbouncer'))
  .find(fs.existsSync);

/** A folder that a server's own user can write to, until the test ends. */
export function serverFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-guest-'));
  const { uid, gid } = serverUser();
  if (uid) fs.chownSync(folder, uid, gid);
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The address of a pooler in transaction mode, which hands out its `size` connections in turn. */
export async function throughPooler(databaseUrl, size) {
  const direct = new URL(databaseUrl);
  const [port, folder] = [await freePort(), serverFolder()];
  const server = `host=127.0.0.1 port=${direct.port} dbname=${direct.pathname.slice(1)} user=postgres`;
  const settings = [
    'listen_addr=127.0.0.1',
    `listen_port=${port}`,
    `unix_socket_dir=${folder}`,
    'auth_type=any',
    'pool_mode=transaction',
    'server_round_robin=1',
    `default_pool_size=${size}`,
  ];
  fs.writeFileSync(
    path.join(folder, 'ini'),
    ['[databases]', `ml = ${server}`, '[pgbouncer]', ...settings, ''].join('\n'),
  );
  const bouncer = spawn(pgbouncer, ['ini'], { ...serverUser(), cwd: folder, stdio: 'ignore' });
  onTestFinished(() => void bouncer.kill('SIGKILL'));
  const url = `postgres://postgres@127.0.0.1:${port}/ml`;
  const pool = new pg.Pool({ connectionString: url });
  const occupy = () => pool.query('select pg_sleep(0.1)');
  await vi.waitFor(() => Promise.all(Array.from({ length: size }, occupy)), 20_000).finally(() => pool.end());
  return url;
}
