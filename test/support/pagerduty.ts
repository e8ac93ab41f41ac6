import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import * as z from 'zod';
import { listenOnLoopback, shutDown } from '../../src/sandbox/slack/loopback.js';

export const ROUTING_KEY = '0123456789abcdef0123456789abcdef';

// From PagerDuty's documentation of the Events API v2. Unlike the service, this also refuses unknown fields.
const head = { routing_key: z.string().length(32), dedup_key: z.string().min(1).max(255) };
const EVENT = z.union([
  z.strictObject({ ...head, event_action: z.enum(['acknowledge', 'resolve']) }),
  z.strictObject({
    ...head,
    event_action: z.literal('trigger'),
    client: z.string().optional(),
    links: z.array(z.strictObject({ href: z.url(), text: z.string().optional() })).optional(),
    payload: z.strictObject({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      timestamp: z.iso.datetime().optional(),
      class: z.string().optional(),
      custom_details: z.record(z.string(), z.json()).optional(),
    }),
  }),
]);

/**
 * Each of `alerts` paged someone. A fault, from `faults` or else `fault()`, is a status, 'hang', or 'lost' for an event
 * that is taken but not answered.
 */
export async function startPagerDuty() {
  const service = {
    url: '',
    requests: [],
    alerts: [],
    faults: [],
    fault: () => undefined,
    close: () => shutDown(server),
  };
  function take({ dedup_key: key, event_action: action, payload }) {
    const open = service.alerts.find((alert) => alert.key === key && alert.status !== 'resolved');
    if (action !== 'trigger') Object.assign(open ?? {}, { status: `${action}d` });
    else if (!open) service.alerts.push({ key, status: 'triggered', ...payload });
  }
  const server = createServer(async (request, response) => {
    const body = await readBody(request).catch(() => undefined);
    if (body === undefined) return;
    service.requests.push({ headers: request.headers, body });
    const fault = service.faults.shift() ?? service.fault();
    if (fault === 'hang') return;
    if (typeof fault === 'number') return response.writeHead(fault).end();
    if (request.method !== 'POST' || request.url !== '/v2/enqueue') return response.writeHead(404).end();
    const { data } = EVENT.safeParse(JSON.parse(body));
    if (data?.routing_key !== ROUTING_KEY || Buffer.byteLength(body) > 512_000) return response.writeHead(400).end();
    take(data);
    if (fault === 'lost') response.destroy();
    else response.writeHead(202).end(JSON.stringify({ status: 'success', dedup_key: data.dedup_key }));
  });
  service.url = `http://127.0.0.1:${await listenOnLoopback(server)}/v2/enqueue`;
  return service;
}
