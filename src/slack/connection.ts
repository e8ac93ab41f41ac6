import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { App, HTTPReceiver, SocketModeReceiver } from '@slack/bolt';
import { WebAPIPlatformError, WebClient, type WebClientOptions } from '@slack/web-api';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';
import type { Environment } from '../config/environment.js';
import { UserError } from '../config/errors.js';
import { BAD_TOKEN } from '../delivery/sender.js';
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
const LONGEST_PAUSE_MS = 30_000;

/** Whether Slack answered a call. A token that it refuses is for the user to put right. */
async function answers(call: Promise<unknown>, variable: string, log: Logger): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (err) {
    const code = err instanceof WebAPIPlatformError ? err.data.error : '';
    const refusal = (fix: string): UserError => new UserError(`Slack refuses ${variable} (${code}). ${fix}`);
    if (BAD_TOKEN.test(code)) throw refusal("Copy it again from the app's settings.");
    if (code === 'missing_scope') throw refusal('Create one with the scope connections:write.');
    log.warn({ err }, 'Slack cannot be reached yet');
    return false;
  }
}

/** Bolt sets no time limit on a post to a response URL. */
const fetchInTime: WebClientOptions['fetch'] = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });

/** The library's own pause cannot be cut short, and its retries would outlive the connection. */
function retryUntil(signal: AbortSignal): WebClientOptions['retryConfig'] {
  const onFailedAttempt = ({ attemptNumber }: { attemptNumber: number }): Promise<void> =>
    sleep(Math.min(500 * 2 ** attemptNumber, LONGEST_PAUSE_MS), undefined, { signal });
  return { forever: true, minTimeout: 0, maxTimeout: 0, onFailedAttempt } as WebClientOptions['retryConfig'];
}

export function connect(env: Environment, log: Logger): Connection {
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = env;
  if (!botToken)
    throw new UserError(
      'SLACK_BOT_TOKEN is not set. Create the Slack app from "driftwatch manifest", or try "driftwatch sandbox".',
    );
  if (!appToken && !signingSecret)
    throw new UserError('Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.');

  const logger = boltLogger(log);
  const closing = new AbortController();
  const shared = { slackApiUrl: env.SLACK_API_URL || undefined, fetch: fetchInTime };
  // The library's own retries would post twice, so the outbox does the retrying. The socket's client never gives up.
  const clientOptions = { ...shared, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
  const socketOptions = { ...shared, retryConfig: retryUntil(closing.signal) };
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
      throw new UserError(`Cannot listen: ${(error as NodeJS.ErrnoException).code}. Check PORT and HOST.`);
    }
    return `http://${env.HOST || 'localhost'}:${(server.address() as AddressInfo).port}`;
  }

  const clientFor = (token?: string): WebClient => new WebClient(token, { ...clientOptions, logger });

  async function openSocket(socket: SocketModeReceiver, slackIsUp: boolean): Promise<void> {
    // The socket's client would try most refused tokens again for ever, so the token is tried first.
    const ready = slackIsUp && (await answers(clientFor(appToken).apps.connections.open(), 'SLACK_APP_TOKEN', log));
    const connected = socket.start().catch((err: unknown) => {
      if (!closing.signal.aborted) log.error({ err }, 'Socket Mode did not connect');
    });
    const fallback = (): void => log.warn('Socket Mode has not connected yet');
    if (ready) await pTimeout(connected, { milliseconds: TIMEOUT_MS, fallback });
  }

  return {
    app,
    client: clientFor(botToken),
    async open(workspace, routes) {
      // While Slack is down the checks still run, and their messages wait.
      const slackIsUp = await answers(workspace.identity(), 'SLACK_BOT_TOKEN', log);
      const port = env.PORT || (appToken ? undefined : USUAL_PORT);
      const url = port && (await listen(port, routes));
      if (receiver instanceof SocketModeReceiver) await openSocket(receiver, slackIsUp);
      return url;
    },
    async close() {
      closing.abort();
      server.close();
      server.closeAllConnections();
      // The receiver's own `stop` does not wait for the socket to close.
      if (receiver instanceof SocketModeReceiver) await receiver.client.disconnect();
    },
  };
}
