import { createHmac } from 'node:crypto';
import type { Webhook } from '../config/model.js';
import { triggersOf } from '../reviews/evidence.js';
import type { Review } from '../reviews/review.js';

export interface WebhookRequest {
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

/** Every attempt has the same key and body. Only the timestamp and the signature differ. */
export function webhookRequest(
  webhook: Webhook,
  review: Review,
  key: string,
  now: Date,
  secret: string | undefined,
): WebhookRequest {
  const { model, number, approvals, evidence } = review;
  const values = {
    model,
    review: String(number),
    idempotency_key: key,
    approved_by: approvals.map(({ by }) => by).join(','),
    approved_at: approvals.at(-1)?.at ?? '',
    reason: approvals.map(({ reason }) => reason).join('\n'),
  };
  const signals = triggersOf(evidence).map(({ breach: { check, subject, from, to, value, limit } }) => ({
    check,
    subject,
    from,
    to,
    value,
    limit,
  }));
  const body = JSON.stringify(
    webhook.body === undefined ? { event: 'retrain.approved', ...values, signals } : filled(webhook.body, values),
  );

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
