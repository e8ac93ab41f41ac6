import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { App, HTTPReceiver, SocketModeReceiver } from '@slack/bolt';
import { WebAPIPlatformError, WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import type { Environment } from '../config/environment.js';
import { messageOf, UserError } from '../config/errors.js';
import { BAD_TOKEN } from '../jobs/deliver.js';
import { boltLogger } from './log.js';
import type { Workspace } from './workspace.js';

export interface Connection {
  app: App;
  client: WebClient;
  /** Starts listening, with `routes` for every path but Slack's. Returns the HTTP address, if there is one. */
  open(workspace: Workspace, routes: RequestListener): Promise<string | undefined>;
  close(): Promise<void>;
}

const EVENTS_PATH = '/slack/events';
const USUAL_PORT = '3000';
const TIMEOUT_MS = 15_000;

function refuseBadToken(variable: string, error: unknown): void {
  if (error instanceof WebAPIPlatformError && BAD_TOKEN.test(error.data.error)) {
    throw new UserError(`Slack refuses ${variable} (${error.data.error}). Copy it again from the app's settings.`);
  }
}

export function connect(env: Environment, log: Logger): Connection {
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = env;
  if (!botToken)
    throw new UserError(
      'SLACK_BOT_TOKEN is not set. Create the Slack app as docs/slack.md says, or try "driftwatch sandbox".',
    );
  if (!appToken && !signingSecret)
    throw new UserError('Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.');

  const logger = boltLogger(log);
  const shared = { slackApiUrl: env.SLACK_API_URL || undefined, timeout: TIMEOUT_MS };
  // The library's own retries would post twice, so the outbox does the retrying. The socket's client never gives up.
  const clientOptions = { ...shared, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
  const socketOptions = { ...shared, retryConfig: { forever: true, maxTimeout: 30_000 } };
  const receiver = appToken
    ? new SocketModeReceiver({ appToken, logger, installerOptions: { clientOptions: socketOptions } })
    : new HTTPReceiver({ signingSecret: signingSecret as string, endpoints: EVENTS_PATH, logger });
  // With `authorize`, Bolt makes no call to Slack between a request and its acknowledgement.
  const app = new App({
    receiver,
    logger,
    clientOptions,
    convoStore: false,
    ignoreSelf: false,
    authorize: async () => ({ botToken }),
  });
  app.error(async (err) => log.error({ err }, 'A request from Slack could not be answered'));
  const server = createServer();

  async function listen(port: string, routes: RequestListener): Promise<string> {
    server.on('request', (request, response) => {
      const fromSlack = request.method === 'POST' && request.url === EVENTS_PATH;
      if (fromSlack && receiver instanceof HTTPReceiver) receiver.requestListener(request, response);
      else routes(request, response);
    });
    try {
      await once(server.listen(Number(port), env.HOST || undefined), 'listening');
    } catch (error) {
      throw new UserError(`Cannot listen on port ${port}: ${messageOf(error)}. Check PORT and HOST.`);
    }
    return `http://${env.HOST || 'localhost'}:${(server.address() as AddressInfo).port}`;
  }

  return {
    app,
    client: new WebClient(botToken, { ...clientOptions, logger }),
    async open(workspace, routes) {
      // While Slack is down the checks still run, and their messages wait.
      const reachable = await workspace.identity().catch((err: unknown) => {
        refuseBadToken('SLACK_BOT_TOKEN', err);
        log.warn({ err }, 'Slack cannot be reached yet');
      });
      const port = env.PORT || (appToken ? undefined : USUAL_PORT);
      const url = port && (await listen(port, routes));
      if (receiver instanceof SocketModeReceiver) {
        const connected = receiver.start().catch((err: unknown) => {
          refuseBadToken('SLACK_APP_TOKEN', err);
          log.warn({ err }, 'Socket Mode did not connect');
        });
        if (reachable) await connected;
      }
      return url;
    },
    async close() {
      server.close();
      server.closeAllConnections();
      if (receiver instanceof SocketModeReceiver) await receiver.stop();
    },
  };
}
