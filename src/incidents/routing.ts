import { CHECKS } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import { type IncidentKind, KIND_OF_LAYER, type RoutingRule, SEVERITIES, type Severity } from '../config/routes.js';
import type { Finding } from './findings.js';
import type { Trouble } from './incident.js';

/** One reason to tell someone: a signal that is not muted, or checks that cannot run. */
export interface Concern extends Required<RoutingRule> {
  id: string;
  model: string;
  kind: IncidentKind;
  finding?: Finding;
}

/** What one route has been told of one thread. */
export interface RouteAlert {
  /** Names it to the route. */
  key: string;
  /** How many events it has had, which names each. */
  events: number;
  /** Counts the alerts that the thread has raised on this route. */
  round: number;
  status: 'triggered' | 'acknowledged' | 'resolved';
  severity: Severity;
  /** The ids of its concerns. */
  concerns: string[];
  /** How many times people had acted when it was raised. Only a later act acknowledges it. */
  acts: number;
}

export type AlertAction = 'trigger' | 'update' | 'acknowledge' | 'resolve';

export interface AlertStep {
  action: AlertAction;
  alert: RouteAlert;
}

const DEFAULT_SEVERITY = 'error';
const rank = ({ severity }: { severity: Severity }): number => SEVERITIES.indexOf(severity);

export const worstFirst = (concerns: Concern[]): Concern[] => concerns.toSorted((a, b) => rank(a) - rank(b));

const kindOf = ({ breach }: Finding): IncidentKind =>
  breach.blocks ? 'blocked' : KIND_OF_LAYER[CHECKS[breach.check].layer];

const concernId = (model: string, kind: IncidentKind, finding?: Finding): string =>
  JSON.stringify([model, kind, finding?.key]);

export const isAbout = ({ concerns }: RouteAlert, model: string, finding: Finding): boolean =>
  concerns.includes(concernId(model, kindOf(finding), finding));

/** A kind follows from the check and not from the diagnosis, which may change from day to day. */
export function concernsOf({ name, routing }: Model, { findings, failure }: Trouble): Concern[] {
  const concern = (kind: IncidentKind, finding?: Finding): Concern => ({
    id: concernId(name, kind, finding),
    model: name,
    kind,
    finding,
    severity: DEFAULT_SEVERITY,
    routes: [],
    ...routing.byKind[kind],
    ...routing.byThreshold[finding?.breach.threshold ?? ''],
  });
  return [
    ...(failure ? [concern(failure.of === 'checks' ? 'failing' : 'unlabelled')] : []),
    ...findings.filter(({ mute }) => !mute).map((one) => concern(kindOf(one), one)),
  ];
}

/**
 * What a route must be told, in order. An acknowledged alert notifies nobody, so a new concern that is worse than the
 * rest raises a new alert in its place. A severity that was only edited does not.
 */
export function stepAlert(told: RouteAlert | undefined, concerns: Concern[], acts: number, name: string): AlertStep[] {
  const [worst] = worstFirst(concerns);
  const open = told?.status === 'resolved' ? undefined : told;
  const resolve: AlertStep[] = open
    ? [{ action: 'resolve', alert: { ...open, status: 'resolved', events: open.events + 1 } }]
    : [];
  if (!worst) return resolve;
  const present = { severity: worst.severity, concerns: concerns.map(({ id }) => id).sort() };
  const known = concerns.filter(({ id }) => open?.concerns.includes(id));
  if (!open || [open, ...known].every((other) => rank(worst) < rank(other))) {
    const round = (told?.round ?? 0) + 1;
    const alert: RouteAlert = { ...present, key: `${name}-${round}`, events: 1, round, status: 'triggered', acts };
    return [{ action: 'trigger', alert }, ...resolve];
  }
  const alert = { ...open, ...present, events: open.events + 1 };
  const steps: AlertStep[] = [];
  if (open.severity !== alert.severity || open.concerns.join() !== alert.concerns.join())
    steps.push({ action: 'update', alert });
  if (open.status === 'triggered' && acts > open.acts)
    steps.push({
      action: 'acknowledge',
      alert: { ...alert, status: 'acknowledged', events: alert.events + steps.length },
    });
  return steps;
}
