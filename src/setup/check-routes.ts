import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import type { Environment } from '../config/environment.js';
import { messageOf } from '../config/errors.js';
import type { Config } from '../config/model.js';
import type { HttpRoute } from '../config/routes.js';
import { type Finding, fail, ok, warn } from './finding.js';

const TIMEOUT_MS = 10_000;

/** It makes no request, since a receiver may act on any. */
async function connectTo({ protocol, hostname, port }: URL): Promise<void> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const isSecure = protocol === 'https:';
  const socket = isSecure
    ? tls.connect({ host, port: Number(port || 443), servername: net.isIP(host) ? undefined : host })
    : net.connect({ host, port: Number(port || 80) });
  try {
    await once(socket, isSecure ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(TIMEOUT_MS) });
  } finally {
    socket.destroy();
  }
}

async function checkRoute(route: HttpRoute, env: Environment): Promise<Finding> {
  const topic = `route ${route.name}`;
  try {
    await connectTo(new URL(route.kind === 'pagerduty' ? route.url : route.webhook.url));
  } catch (error) {
    const cause = (error as Error).name === 'AbortError' ? 'no answer' : messageOf(error);
    return fail(topic, `It cannot be reached: ${cause}. Check its address and the network.`);
  }
  if (route.kind === 'webhook' && !route.secret && !env.WEBHOOK_SECRET)
    return warn(topic, 'It can be reached, but its events would be unsigned. Give it a "secret".');
  return ok(topic, 'It can be reached. Nothing was sent, so only a real alert can test its key.');
}

/** Pages nobody. Routes to channels are checked with the rest of Slack. */
export async function checkRoutes({ routes, models }: Config, env: Environment): Promise<Finding[]> {
  const rules = models.flatMap(({ routing }) => [routing.byKind, routing.byThreshold].flatMap(Object.values));
  const used = new Set(rules.flatMap((rule) => rule.routes ?? []));
  const reached = await Promise.all(
    routes.flatMap((route) => (route.kind === 'channel' ? [] : checkRoute(route, env))),
  );
  const unused = routes
    .filter(({ name }) => !used.has(name))
    .map(({ name }) => warn(`route ${name}`, 'Nothing uses it. Name it as a "route" in "incidents" or a threshold.'));
  return [...reached, ...unused];
}
