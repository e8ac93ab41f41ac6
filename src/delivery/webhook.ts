import { createHmac } from 'node:crypto';
import { type Context, safeMessage } from '../bot/context.js';
import type { Webhook } from '../config/model.js';
import type { CallOutcome } from '../reviews/pipeline-call.js';

const TIMEOUT_MS = 20_000;

interface WebhookRequest {
  url: string;
  headers: Headers;
  body: string;
}

/** Fills `{{name}}` in the strings of a configured body. That happens before serialising, so text stays text. */
function filled(body: unknown, values: Record<string, string>): unknown {
  if (typeof body === 'string') {
    return body.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) =>
      Object.hasOwn(values, name) ? (values[name] as string) : whole,
    );
  }
  if (Array.isArray(body)) return body.map((item) => filled(item, values));
  if (body === null || typeof body !== 'object') return body;
  return Object.fromEntries(Object.entries(body).map(([key, item]) => [key, filled(item, values)]));
}

/** What a webhook is sent: `standard`, or else its own body with `values` filled in. */
export interface Payload {
  /** Every attempt has the same key and body. Only the timestamp and the signature differ. */
  key: string;
  standard: object;
  values?: Record<string, string>;
}

export function webhookRequest(
  webhook: Webhook,
  { key, standard, values = {} }: Payload,
  now: Date,
  secret?: string,
): WebhookRequest {
  const body = JSON.stringify(webhook.body === undefined ? standard : filled(webhook.body, values));
  const url = new URL(webhook.url);
  const headers = new Headers({ 'Content-Type': 'application/json', 'User-Agent': 'Driftwatch' });
  // fetch refuses a URL that holds credentials.
  if (url.username)
    headers.set(
      'Authorization',
      `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`,
    );
  Object.assign(url, { username: '', password: '' });
  for (const [name, value] of Object.entries(webhook.headers)) headers.set(name, value);
  headers.set('Idempotency-Key', key);
  if (secret) {
    const timestamp = String(Math.floor(now.getTime() / 1000));
    headers.set('X-Driftwatch-Timestamp', timestamp);
    headers.set(
      'X-Driftwatch-Signature',
      `sha256=${createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex')}`,
    );
  }
  return { url: url.href, headers, body };
}

/** One attempt, which never throws. */
export async function postWebhook(
  { config, clock }: Context,
  webhook: Webhook,
  payload: Payload,
  secret?: string,
): Promise<CallOutcome> {
  try {
    const { url, ...request } = webhookRequest(webhook, payload, clock(), secret);
    // Following a redirect could hand the headers' secrets to another host.
    const response = await fetch(url, {
      ...request,
      method: 'POST',
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return { status: response.status };
  } catch (error) {
    return { error: safeMessage(config, (error as Error).cause ?? error) };
  }
}
