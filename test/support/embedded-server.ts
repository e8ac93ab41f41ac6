import net from 'node:net';
import { PGlite } from '@electric-sql/pglite';
import pLimit from 'p-limit';
import { listenOnLoopback } from '../../src/sandbox/slack/loopback.js';

const TLS_REQUEST = Buffer.from('0000000804d2162f', 'hex');
const READY_AND_IDLE = Buffer.from('Z\0\0\0\x05I');

/** The messages of PostgreSQL's wire protocol. Only the first has no type byte before its length. */
async function* messagesOf(socket) {
  let [unread, typeBytes] = [Buffer.alloc(0), 0];
  const size = () => (unread.length < typeBytes + 4 ? Infinity : typeBytes + unread.readInt32BE(typeBytes));
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= size()) {
      const message = unread.subarray(0, size());
      const asksForTls = message.equals(TLS_REQUEST);
      [unread, typeBytes] = [unread.subarray(size()), asksForTls ? 0 : 1];
      if (asksForTls) socket.write('N');
      else yield message;
    }
  }
}

/**
 * The embedded PostgreSQL on a loopback port. It has one session, which a client keeps until it is idle again.
 * pglite-socket would let another client in between the messages of one statement.
 */
export async function startEmbeddedServer() {
  const db = await PGlite.create();
  const session = pLimit(1);
  const takeTurn = () => new Promise((granted) => session(() => new Promise(granted)));

  async function serve(socket) {
    let endTurn = null;
    try {
      for await (const message of messagesOf(socket)) {
        endTurn ??= await takeTurn();
        const reply = Buffer.from(await db.execProtocolRaw(message));
        socket.write(reply);
        if (!reply.subarray(-READY_AND_IDLE.length).equals(READY_AND_IDLE)) continue;
        endTurn();
        endTurn = null;
      }
    } finally {
      if (endTurn) await db.exec('rollback').finally(endTurn);
    }
  }

  const sockets = new Set();
  const server = net.createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    serve(socket).catch(() => socket.destroy());
  });
  return {
    url: `postgres://postgres@127.0.0.1:${await listenOnLoopback(server)}/postgres`,
    async stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await session(() => db.close());
    },
  };
}
