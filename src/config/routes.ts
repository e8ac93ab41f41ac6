import type { Config, Webhook } from './model.js';

/** Worst first. They are PagerDuty's. */
export const SEVERITIES = ['critical', 'error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const INCIDENT_KINDS = [
  'blocked',
  'broken_data',
  'prediction_drift',
  'input_drift',
  'performance',
  'failing',
  'unlabelled',
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

export const KIND_OF_LAYER = {
  1: 'broken_data',
  2: 'prediction_drift',
  3: 'input_drift',
  4: 'performance',
  5: 'performance',
} as const satisfies Record<number, IncidentKind>;

/** Somewhere that an incident is told, besides its model's channel. */
export type Route = { name: string } & (
  | { kind: 'channel'; channel: string }
  | { kind: 'pagerduty'; url: string; routingKey: string }
  | { kind: 'webhook'; webhook: Webhook; secret?: string }
);
export type HttpRoute = Exclude<Route, { kind: 'channel' }>;

export interface RoutingRule {
  severity?: Severity;
  routes?: string[];
}

/** Kept apart from the thresholds, so that a change here makes no new version of one and judges nothing again. */
export interface Routing {
  byKind: Partial<Record<IncidentKind, RoutingRule>>;
  byThreshold: Record<string, RoutingRule>;
}

export const routeChannels = ({ routes }: Config): string[] =>
  routes.flatMap((route) => (route.kind === 'channel' ? route.channel : []));
