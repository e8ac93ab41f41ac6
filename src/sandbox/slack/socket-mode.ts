import { EventEmitter, once } from 'node:events';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { randomId } from './content.js';
import { ACK_DEADLINE_MS, type Ack, type Envelope } from './envelope.js';
import { BOT } from './workspace.js';

const MOST_CONNECTIONS = 10;
const GOODBYE_MS = 200;

/** The server's side of Socket Mode. Envelopes go to each connection in turn. */
export class SocketMode {
  readonly #server: WebSocketServer;
  readonly #tickets = new Set<string>();
  readonly #acks = new EventEmitter();
  readonly #live = new Set<WebSocket>();
  #sent = 0;

  constructor(
    http: Server,
    private readonly host: string,
  ) {
    this.#server = new WebSocketServer({
      server: http,
      verifyClient: ({ req }: { req: { url?: string } }) =>
        this.#tickets.delete(req.url ?? '') && this.#live.size < MOST_CONNECTIONS,
    });
    this.#server.on('connection', (socket) => this.#greet(socket));
  }

  get connections(): number {
    return this.#live.size;
  }

  /** A URL that admits one connection. */
  issueUrl(): string {
    const path = `/link?ticket=${randomId('')}`;
    this.#tickets.add(path);
    return `ws://${this.host}${path}`;
  }

  async deliver(envelope: Envelope): Promise<Ack> {
    const socket = [...this.#live][this.#sent++ % this.#live.size];
    if (!socket) throw new Error('The bot is not connected.');
    socket.send(JSON.stringify({ ...envelope, accepts_response_payload: envelope.type !== 'events_api' }));
    try {
      const [ack] = await once(this.#acks, `ack ${envelope.envelope_id}`, {
        signal: AbortSignal.timeout(ACK_DEADLINE_MS),
      });
      return ack;
    } catch (cause) {
      throw new Error('The bot did not answer within 3 seconds.', { cause });
    }
  }

  /** Asks every client to reconnect, as Slack does every few hours. */
  refresh(): void {
    for (const socket of this.#live) socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    this.#live.clear();
  }

  drop(): void {
    for (const socket of this.#server.clients) socket.terminate();
    this.#live.clear();
  }

  /** Lets clients that are already leaving finish their goodbye, so that they log no error. */
  async close(): Promise<void> {
    const closed = once(this.#server, 'close');
    for (const socket of this.#server.clients) socket.close();
    this.#server.close();
    const impatience = setTimeout(() => this.drop(), GOODBYE_MS);
    await closed;
    clearTimeout(impatience);
  }

  #greet(socket: WebSocket): void {
    this.#live.add(socket);
    socket.on('close', () => this.#live.delete(socket));
    socket.on('error', () => socket.terminate());
    socket.on('message', (data) => {
      try {
        const { envelope_id, payload } = JSON.parse(String(data));
        this.#acks.emit(`ack ${envelope_id}`, payload ?? {});
      } catch {
        socket.close(1007, 'Expected a JSON acknowledgement');
      }
    });
    const hello = { type: 'hello', num_connections: this.#live.size, connection_info: { app_id: BOT.appId } };
    socket.send(JSON.stringify(hello));
  }
}
