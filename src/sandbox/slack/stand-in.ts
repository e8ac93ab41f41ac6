import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { ALL_SCOPES, type Credentials } from './access.js';
import { chatMethods } from './chat-methods.js';
import { randomId } from './content.js';
import type { Ack, Envelope } from './envelope.js';
import { Faults } from './faults.js';
import { listenOnLoopback, shutDown } from './loopback.js';
import { readMethods } from './read-methods.js';
import { ResponseUrls } from './response-urls.js';
import { deliverSigned } from './signed-http.js';
import { SocketMode } from './socket-mode.js';
import { type UserActions, userActions } from './user-actions.js';
import { Triggers, viewMethods } from './view-methods.js';
import { type Call, serveWebApi, type WebApi } from './web-api.js';
import { Workspace, type WorkspaceSeed } from './workspace.js';

export interface StandInOptions extends WorkspaceSeed {
  port?: number;
  /** The bot token's scopes. Default: all that the stand-in knows. */
  scopes?: string[];
}

export interface StandIn extends Credentials, UserActions {
  /** For `slackApiUrl` or `SLACK_API_URL`. */
  apiUrl: string;
  workspace: Workspace;
  /** Every request from the bot, oldest first. */
  calls: Call[];
  faults: Faults;
  sockets: Pick<SocketMode, 'connections' | 'drop' | 'refresh'>;
  /** Sends user actions to this request URL as signed HTTP; `undefined` goes back to Socket Mode. */
  deliverTo(url: string | undefined): void;
  /** Delivers the last user action again, unchanged. */
  repeatEnvelope(): Promise<Ack>;
  close(): Promise<void>;
}

/** Starts a strict local stand-in for Slack. It follows Slack's documentation and has not been compared with Slack. */
export async function startStandIn(options: StandInOptions): Promise<StandIn> {
  const server = createServer();
  const host = `127.0.0.1:${await listenOnLoopback(server, options.port)}`;
  const workspace = new Workspace(options);
  const triggers = new Triggers();
  const sockets = new SocketMode(server, host);
  const responseUrls = new ResponseUrls(workspace, `http://${host}/respond/`);
  const credentials = {
    botToken: randomId('xoxb-sandbox-'),
    appToken: randomId('xapp-sandbox-'),
    signingSecret: randomId(''),
    scopes: [...(options.scopes ?? ALL_SCOPES)],
  };
  const methods = {
    ...chatMethods(workspace),
    ...readMethods(workspace),
    ...viewMethods(workspace, triggers),
    'apps.connections.open': () => ({ url: sockets.issueUrl() }),
  };
  const api: WebApi = { workspace, credentials, methods, responseUrls, faults: new Faults(), calls: [] };
  server.on('request', (request, response) => {
    serveWebApi(api, request, response).catch((error: unknown) => response.writeHead(500).end(String(error)));
  });

  let requestUrl: string | undefined;
  let last: Envelope | undefined;
  function send(envelope: Envelope): Promise<Ack> {
    last = envelope;
    return requestUrl ? deliverSigned(requestUrl, credentials.signingSecret, envelope) : sockets.deliver(envelope);
  }

  return {
    ...credentials,
    ...userActions({
      workspace,
      triggers,
      responseUrls,
      deliver: (type, payload) => send({ envelope_id: randomUUID(), type, payload }),
    }),
    apiUrl: `http://${host}/api/`,
    workspace,
    calls: api.calls,
    faults: api.faults,
    sockets,
    deliverTo(url) {
      requestUrl = url;
    },
    async repeatEnvelope() {
      if (!last) throw new Error('Nothing has been delivered yet.');
      return send({ ...last, retry_attempt: (last.retry_attempt ?? 0) + 1 });
    },
    async close() {
      await sockets.close();
      await shutDown(server);
    },
  };
}
