// `serve` lends the embedded store to commands, over a socket in a folder that only its own user may enter.
// A connection is one transaction. Each line is a statement or its answer, and a null commits.
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { deserialize, serialize } from 'node:v8';
import pLimit from 'p-limit';
import { messageOf, UserError } from '../config/errors.js';
import type { Sql, Store } from './store.js';

type Request = [text: string, params?: unknown[]] | null;
type Answer = { rows: unknown[] } | { error: string };

// A command that has been suspended must not hold up the bot.
const IDLE_MS = 30_000;

const socketIn = (folder: string): string => path.join(folder, 'shared', 'socket');

interface Line<In, Out> {
  send(value: Out): void;
  receive(): Promise<In>;
}

function lineOver<In, Out>(socket: net.Socket): Line<In, Out> {
  const reader = createInterface({ input: socket }).on('error', () => {});
  const lines = reader[Symbol.asyncIterator]();
  socket.on('error', () => {}).on('close', () => reader.close());
  return {
    send: (value) => void socket.write(`${serialize(value).toString('base64')}\n`),
    async receive() {
      const { value } = await lines.next().catch(() => ({ value: undefined }));
      if (!value) throw new UserError('The bot that has the embedded store open has stopped. Run the command again.');
      return deserialize(Buffer.from(value, 'base64'));
    },
  };
}

async function serveTransaction(store: Store, socket: net.Socket): Promise<void> {
  const { send, receive } = lineOver<Request, Answer>(socket);
  try {
    await store.transaction(async (sql) => {
      socket.setTimeout(IDLE_MS, () => socket.destroy());
      for (let request = await receive(); request; request = await receive())
        send({ rows: await sql.query(...request) });
    });
    send({ rows: [] });
  } catch (error) {
    send({ error: messageOf(error) });
  }
  socket.end();
}

/** Call it with the folder locked. Where the system has no such sockets, the store is simply not shared. */
export async function lendStore(store: Store, folder: string): Promise<Store> {
  // A named pipe would be open to other users.
  if (process.platform === 'win32') return store;
  const address = socketIn(folder);
  const sockets = new Set<net.Socket>();
  const server = net.createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    void serveTransaction(store, socket);
  });
  try {
    rmSync(path.dirname(address), { recursive: true, force: true });
    mkdirSync(path.dirname(address), { mode: 0o700 });
    await once(server.listen(address), 'listening');
  } catch {
    return store;
  }
  return {
    ...store,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      return store.close();
    },
  };
}

/** The store of the `serve` that has this folder locked, if that is what has it. */
export async function borrowStore(folder: string): Promise<Store | undefined> {
  async function transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const socket = net.connect(socketIn(folder));
    const { send, receive } = lineOver<Answer, Request>(socket);
    const inOrder = pLimit(1);
    const ask = <Row>(request: Request): Promise<Row[]> =>
      inOrder(async () => {
        send(request);
        const answer = await receive();
        if ('error' in answer) throw new UserError(`The store answered: ${answer.error}`);
        return answer.rows as Row[];
      });
    try {
      const value = await work({ query: (text, params) => ask([text, params]) });
      await ask(null);
      return value;
    } finally {
      socket.destroy();
    }
  }
  const store: Store = {
    transaction,
    query: (text, params) => transaction((sql) => sql.query(text, params)),
    close: async () => {},
  };
  return store.query('select 1').then(
    () => store,
    () => undefined,
  );
}
