import { suggest } from './errors.js';
import { thresholdId, type Webhook } from './model.js';
import { type Report, within } from './problems.js';
import { INCIDENT_KINDS, type Route, type Routing, type RoutingRule } from './routes.js';
import type { RawConfig, RawModel, RawThreshold } from './schema.js';

const PAGERDUTY_URL = 'https://events.pagerduty.com/v2/enqueue';
const ROUTING_KEY = /^\S{32}$/;

function checkAddress(url: string, report: Report): void {
  if (!(/^https?:\/\//.test(url) && URL.canParse(url))) report([], 'is not a web address', 'Start it with https://.');
}

export function resolveWebhook(raw: string | Webhook, report: Report): Webhook {
  const webhook = typeof raw === 'string' ? { url: raw, headers: {} } : raw;
  checkAddress(webhook.url, report);
  return webhook;
}

/** Without `webhooks` only channels are kept, so a command that lacks the secrets can reach nothing outside Slack. */
export function resolveRoutes(config: RawConfig, webhooks: boolean, reportAll: Report): Route[] {
  return Object.entries(config.routes).flatMap(([name, raw]): Route | [] => {
    const report = within(reportAll, 'routes', name);
    const { channel, pagerduty, webhook, secret, url = PAGERDUTY_URL } = raw;
    if ([channel, pagerduty, webhook].filter((given) => given !== undefined).length !== 1)
      report([], 'needs exactly one of channel, pagerduty and webhook', 'Give each place a route of its own.');
    if (raw.url !== undefined && pagerduty === undefined)
      report(['url'], 'is for PagerDuty only', 'Give the address of a webhook under "webhook".');
    if (secret !== undefined && webhook === undefined) report(['secret'], 'is for webhooks only', 'Remove it.');
    if (channel !== undefined) return { name, kind: 'channel', channel };
    if (!webhooks) return [];
    if (webhook !== undefined)
      return { name, kind: 'webhook', webhook: resolveWebhook(webhook, within(report, 'webhook')), secret };
    if (pagerduty === undefined) return [];
    if (!ROUTING_KEY.test(pagerduty))
      report(['pagerduty'], 'is not an integration key', 'Copy the 32 characters from an Events API v2 integration.');
    checkAddress(url, within(report, 'url'));
    return { name, kind: 'pagerduty', url, routingKey: pagerduty };
  });
}

type RawRule = Pick<RawThreshold, 'severity' | 'route'>;

function resolveRule({ severity, route }: RawRule, config: RawConfig, report: Report): RoutingRule {
  const [routes, known] = [route === undefined ? undefined : [route].flat(), Object.keys(config.routes)];
  for (const name of routes ?? [])
    if (!known.includes(name)) report(['route'], 'is not listed under "routes"', suggest(name, known));
  return { ...(severity && { severity }), ...(routes && { routes }) };
}

export function resolveKinds(
  raws: RawConfig['incidents'],
  config: RawConfig,
  report: Report,
  shared: Routing['byKind'] = {},
): Routing['byKind'] {
  return Object.fromEntries(
    INCIDENT_KINDS.map((kind) => [
      kind,
      { ...shared[kind], ...resolveRule(raws[kind] ?? {}, config, within(report, 'incidents', kind)) },
    ]),
  );
}

export function resolveRouting(raw: RawModel, config: RawConfig, shared: Routing['byKind'], report: Report): Routing {
  const byThreshold = raw.thresholds.map((threshold, index) => [
    thresholdId(threshold.check, threshold.subject ?? null, threshold.segment),
    resolveRule(threshold, config, within(report, 'thresholds', index)),
  ]);
  return { byKind: resolveKinds(raw.incidents, config, report, shared), byThreshold: Object.fromEntries(byThreshold) };
}
