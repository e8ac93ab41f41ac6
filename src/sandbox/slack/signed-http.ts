import { createHmac } from 'node:crypto';
import { ACK_DEADLINE_MS, type Ack, type Envelope } from './envelope.js';

function encode({ type, payload }: Envelope): [contentType: string, body: string] {
  if (type === 'events_api') return ['application/json', JSON.stringify(payload)];
  const fields = type === 'interactive' ? { payload: JSON.stringify(payload) } : (payload as Record<string, string>);
  return ['application/x-www-form-urlencoded', new URLSearchParams(fields).toString()];
}

/** Posts an envelope's payload to the bot's request URL, signed as Slack signs it. */
export async function deliverSigned(url: string, secret: string, envelope: Envelope): Promise<Ack> {
  const [contentType, body] = encode(envelope);
  // The receiver compares this with its real clock, whatever the simulated one says.
  const timestamp = String(Math.floor(Date.now() / 1000));
  const response = await fetch(url, {
    method: 'POST',
    body,
    redirect: 'error',
    signal: AbortSignal.timeout(ACK_DEADLINE_MS),
    headers: {
      'content-type': contentType,
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
      ...(envelope.retry_attempt && { 'x-slack-retry-num': String(envelope.retry_attempt) }),
    },
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`The bot answered HTTP ${response.status}.`);
  if (!text) return {};
  return response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : { text };
}
