import { createHash } from 'node:crypto';
import type { Turn } from '../bot/context.js';
import type { Route } from '../config/routes.js';
import type { Incident } from '../incidents/incident.js';
import { concernsOf, type RouteAlert, stepAlert } from '../incidents/routing.js';
import { type Routed, routedMessage, routeEvent } from '../messages/routed.js';
import { incidentsInThread } from '../store/incidents.js';
import { show } from '../store/outbox.js';
import { alertsOfThread, queueEvent, saveAlert } from '../store/routes.js';

async function tellRoute(
  { sql, now, say }: Turn,
  route: Route,
  routed: Routed,
  told: RouteAlert | undefined,
): Promise<void> {
  const [{ thread, channel }] = routed.incidents;
  const acts = routed.incidents.flatMap(({ actions }) => actions.filter(({ did }) => did !== 'undo')).length;
  const steps = stepAlert(told, routed.concerns, acts, keyOf(routed.incidents[0], route.name));
  const latest = steps.findLast(({ alert }) => alert.status !== 'resolved')?.alert ?? steps[0]?.alert;
  if (latest) await saveAlert(sql, thread, route.name, latest);
  if (route.kind === 'channel') {
    // A copy follows its thread even when the alert itself has not changed.
    const shown = steps.length === 0 && told && told.status !== 'resolved' ? [told] : steps.map(({ alert }) => alert);
    for (const alert of route.channel === channel ? [] : shown) {
      const key = `routed/${route.channel}/${alert.key}`;
      await show(sql, now, { key, channel: route.channel, content: routedMessage(say, routed, alert) });
    }
    return;
  }
  for (const step of steps) {
    // PagerDuty has no edit, and a further trigger would page anew if someone had resolved the alert there.
    if (step.action === 'update' && route.kind === 'pagerduty') continue;
    await queueEvent(
      sql,
      now,
      route.name,
      `${step.alert.key}-${step.alert.events}`,
      routeEvent(say, routed, step, now),
    );
  }
}

/** The same after a restore from a backup, and different in a new store, whose incidents are numbered from 1 again. */
function keyOf({ thread, opening, openedAt }: Incident, route: string): string {
  const began = opening.findings[0]?.since ?? openedAt;
  return `driftwatch-${createHash('sha256')
    .update(JSON.stringify([thread, began, route]))
    .digest('hex')
    .slice(0, 32)}`;
}

/** Brings every route into line with the incidents of one thread. They have one cause, so they raise one alert. */
export async function routeThread(turn: Turn, [first, ...rest]: Incident[]): Promise<void> {
  const { sql, config } = turn;
  if (!first || config.routes.length === 0) return;
  const incidents: Routed['incidents'] = [first, ...rest];
  const all = incidents.flatMap((incident) => {
    const model = config.models.find(({ name }) => name === incident.model);
    return model && !incident.closedAt ? concernsOf(model, incident) : [];
  });
  const told = await alertsOfThread(sql, first.thread);
  for (const route of config.routes) {
    const concerns = all.filter(({ routes }) => routes.includes(route.name));
    await tellRoute(turn, route, { incidents, concerns }, told.get(route.name));
  }
}

/** For an incident that has gone to another channel, where its new thread raises alerts of its own. */
export async function leaveThread(turn: Turn, incident: Incident): Promise<void> {
  const others = await incidentsInThread(turn.sql, incident.thread);
  await routeThread(turn, others.length > 0 ? others : [{ ...incident, findings: [], failure: undefined }]);
}
