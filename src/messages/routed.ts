import type { Incident } from '../incidents/incident.js';
import { type AlertStep, type Concern, isAbout, type RouteAlert, worstFirst } from '../incidents/routing.js';
import type { Content } from '../store/outbox.js';
import type { RouteEvent } from '../store/routes.js';
import { context, note } from './blocks.js';
import { incidentMessage } from './incident.js';
import { type Say, unescaped } from './wording.js';

/** A thread as one route sees it. */
export interface Routed {
  incidents: [Incident, ...Incident[]];
  concerns: Concern[];
}

// A broken table can breach on a thousand features, and PagerDuty takes 512 KB.
const SIGNALS_SENT = 20;

const distinctModels = (items: { model: string }[]): string[] => [...new Set(items.map(({ model }) => model))];

/** Why an alert has ended: as its incident did, or by a part of templates/route.hbs. */
function endOf(
  { incidents, concerns }: Routed,
  alert: RouteAlert,
): { models: string[]; closed: boolean; ending: string } {
  const models = distinctModels(incidents);
  const open = incidents.filter(({ closedAt }) => !closedAt);
  if (open.length === 0) return { models, closed: true, ending: incidents[0].ending ?? 'recovered' };
  const muted = open.some(({ model, findings }) => findings.some((one) => one.mute && isAbout(alert, model, one)));
  return { models, closed: false, ending: concerns.length > 0 ? 'escalated' : muted ? 'muted' : 'unrouted' };
}

/** A copy of the thread's first message, whose buttons act on the same incidents. */
export function routedMessage(say: Say, routed: Routed, alert: RouteAlert): Content {
  const { status, severity } = alert;
  const [{ channel }] = routed.incidents;
  const end = endOf(routed, alert);
  if (status === 'resolved' && !end.closed) return note(say, 'route.over', { ...end, channel });
  const { text, blocks } = incidentMessage(say, routed.incidents);
  return { text, blocks: [...blocks, ...context(say('route.origin', { severity, channel }))] };
}

const signalsOf = (concerns: Concern[]): object[] =>
  concerns.slice(0, SIGNALS_SENT).flatMap(({ model, severity, finding }) => {
    if (!finding) return [];
    const { check, subject, segment, version, from, to, value, limit } = finding.breach;
    return { model, severity, check, subject, segment, version, from, to, value, limit };
  });

export function routeEvent(say: Say, routed: Routed, step: AlertStep, now: Date): RouteEvent {
  const { incidents } = routed;
  const concerns = worstFirst(routed.concerns);
  const [worst] = concerns;
  const {
    action,
    alert: { key: alert, severity },
  } = step;
  const common = { action, alert, at: now.toISOString(), severity, channel: incidents[0].channel };
  if (!worst || action === 'resolve') {
    const end = endOf(routed, step.alert);
    const summary = unescaped(say('route.ended', end));
    return { ...common, model: incidents[0].model, models: end.models, summary, signals: [], ending: end.ending };
  }
  const { model, kind, finding } = worst;
  const { task, failure, actions } = incidents.find((one) => one.model === model) ?? incidents[0];
  const models = distinctModels(concerns);
  return {
    ...common,
    model,
    models,
    kind,
    summary: unescaped(say('route.summary', { models, kind, task, failure, breach: finding?.breach })),
    why: finding?.threshold?.why,
    whatToDo: finding?.threshold?.action,
    signals: signalsOf(concerns),
    acknowledgedBy: action === 'acknowledge' ? actions.at(-1)?.by : undefined,
  };
}
