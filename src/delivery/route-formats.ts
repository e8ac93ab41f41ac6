import type { Context } from '../bot/context.js';
import type { HttpRoute } from '../config/routes.js';
import { shorten } from '../messages/format.js';
import type { CallOutcome } from '../reviews/pipeline-call.js';
import type { RouteEvent } from '../store/routes.js';
import { type Payload, postWebhook } from './webhook.js';

const PAGERDUTY_SUMMARY = 1024;
const EVENT_NAMES = {
  trigger: 'alert.triggered',
  update: 'alert.updated',
  acknowledge: 'alert.acknowledged',
  resolve: 'alert.resolved',
};

// It takes no call to Slack, which may be down.
const slackUrl = ({ channel }: RouteEvent): string => `https://slack.com/app_redirect?channel=${channel}`;

/** In the form of PagerDuty's Events API v2. */
function pagerDutyEvent(event: RouteEvent, routingKey: string): object {
  const { action, alert, at, severity, model, models, kind, summary, why, whatToDo, signals } = event;
  const head = { routing_key: routingKey, dedup_key: alert };
  if (action === 'acknowledge' || action === 'resolve') return { ...head, event_action: action };
  return {
    ...head,
    event_action: 'trigger',
    client: 'Driftwatch',
    links: [{ href: slackUrl(event), text: 'Slack' }],
    payload: {
      summary: shorten(summary, PAGERDUTY_SUMMARY),
      source: model,
      severity,
      timestamp: at,
      class: kind,
      custom_details: { models, why, action: whatToDo, signals },
    },
  };
}

/** Every field is always there, and empty where it does not apply. */
function alertPayload(event: RouteEvent, key: string): Payload {
  const { action, alert, at, severity, model, models, summary, signals } = event;
  const values = {
    event: EVENT_NAMES[action],
    alert,
    idempotency_key: key,
    at,
    severity,
    model,
    kind: event.kind ?? '',
    summary,
    why: event.why ?? '',
    action: event.whatToDo ?? '',
    acknowledged_by: event.acknowledgedBy ?? '',
    ending: event.ending ?? '',
    slack_url: slackUrl(event),
  };
  return { key, values, standard: { ...values, models, signals } };
}

/** The address and the secrets join an event only here, so they are never stored, and a corrected one applies at once. */
export function postEvent(context: Context, route: HttpRoute, event: RouteEvent, key: string): Promise<CallOutcome> {
  return route.kind === 'pagerduty'
    ? postWebhook(context, { url: route.url, headers: {} }, { key, standard: pagerDutyEvent(event, route.routingKey) })
    : postWebhook(context, route.webhook, alertPayload(event, key), route.secret ?? context.webhookSecret);
}
