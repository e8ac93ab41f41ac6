import { randomUUID } from 'node:crypto';
import { type Context, type Turn, takeTurn } from '../bot/context.js';
import { DAY_MS } from '../days/days.js';
import { note } from '../messages/blocks.js';
import { allFinished } from '../plumbing/all-finished.js';
import { groupsByKey } from '../plumbing/groups.js';
import { beginAttempt, type CallOutcome, endAttempt, isPassing } from '../reviews/pipeline-call.js';
import { type AuditKind, appendAudit } from '../store/audit-log.js';
import { show } from '../store/outbox.js';
import {
  closeAlert,
  type QueuedEvent,
  queuedEvents,
  removeEvent,
  routeBacklogs,
  saveAttempt,
} from '../store/routes.js';
import { postEvent } from './route-formats.js';

const LONGEST_WAIT_MS = 300_000;
// No wait is this long unless it was set by a clock that was ahead.
const IMPOSSIBLE_WAIT_MS = 3 * LONGEST_WAIT_MS;
const ATTEMPTS_TO_REPORT = 3;

/** Each alert's events go in order, and one alert that is refused holds up no other. Untried events go first. */
function nextDue(queue: QueuedEvent[], now: Date): QueuedEvent | undefined {
  return [...groupsByKey(queue, ({ event }) => event.alert).values()]
    .map(([first]) => first)
    .filter(({ call }) => {
      const wait = Date.parse(call.dueAt) - now.getTime();
      return wait <= 0 || wait > IMPOSSIBLE_WAIT_MS;
    })
    .sort((a, b) => a.call.attempts - b.call.attempts)[0];
}

function audit({ sql, now }: Turn, kind: AuditKind, { route, event, call }: QueuedEvent): Promise<unknown> {
  const { model, alert, action, severity } = event;
  const reason = kind === 'route.sent' ? undefined : call.outcome;
  return appendAudit(sql, now, [{ kind, model, reason, detail: { route, alert, action, severity } }]);
}

/** A channel is told when the first of its alerts is held up, and when the last has got through. */
async function report(
  turn: Turn,
  news: 'failing' | 'working',
  queued: QueuedEvent,
  others: QueuedEvent[],
): Promise<void> {
  const { channel } = queued.event;
  if (others.some(({ failure, event }) => failure && event.channel === channel)) return;
  if (news === 'failing') await audit(turn, 'route.failing', queued);
  const content = note(turn.say, `route.${news}`, queued);
  await show(turn.sql, turn.now, { key: `route-${news}/${randomUUID()}`, channel, content });
}

/** True if the event was accepted. It is tried until then, unless its route is gone or refuses an alert that is long over. */
async function record(turn: Turn, tried: QueuedEvent, outcome: CallOutcome): Promise<boolean> {
  const { sql, now } = turn;
  const isRefused = !isPassing(outcome);
  const queue = await queuedEvents(sql, tried.route);
  const current = queue.find(({ id }) => id === tried.id);
  if (!current) return true;
  const call = endAttempt(current.call, outcome, now);
  if (call.status === 'accepted') {
    await removeEvent(sql, current);
    await audit(turn, 'route.sent', current);
    if (current.failure)
      await report(
        turn,
        'working',
        current,
        queue.filter((other) => other !== current),
      );
    return true;
  }
  const ofAlert = queue.filter(({ event }) => event.alert === current.event.alert);
  const isOld = ({ queuedAt }: QueuedEvent): boolean => now.getTime() - queuedAt.getTime() > DAY_MS;
  const isGone = !turn.config.routes.some(({ name, kind }) => name === tried.route && kind !== 'channel');
  // Another instance may be running a newer configuration, which has the route.
  const isHopeless = isGone
    ? call.attempts > ATTEMPTS_TO_REPORT
    : isRefused && ofAlert.some((one) => one.event.action === 'resolve' && isOld(one));
  if (isHopeless) {
    await closeAlert(sql, tried.route, current.event.alert);
    for (const dropped of ofAlert) {
      await removeEvent(sql, dropped);
      await audit(turn, 'route.abandoned', { ...dropped, call });
    }
    return false;
  }
  const latest = now.getTime() + LONGEST_WAIT_MS;
  const dueAt = new Date(call.status === 'failed' ? latest : Math.min(latest, Date.parse(call.dueAt))).toISOString();
  const failure = isRefused || call.attempts >= ATTEMPTS_TO_REPORT ? (call.outcome as string) : current.failure;
  // What was refused has not arrived, so a conflict next time is no sign that it has.
  const attempts = isRefused ? 0 : call.attempts;
  const failed: QueuedEvent = { ...current, failure, call: { ...call, status: 'due', dueAt, attempts } };
  await saveAttempt(sql, failed);
  if (failure && !isGone) await report(turn, 'failing', failed, queue);
  return false;
}

async function drain(context: Context, name: string): Promise<void> {
  const { config, sources, clock, stopping, metrics, log } = context;
  const route = config.routes.find((one) => one.name === name);
  while (!stopping.aborted && nextDue(await queuedEvents(sources.store, name), clock())) {
    const claimed = await takeTurn(context, async ({ sql, now }) => {
      const next = nextDue(await queuedEvents(sql, name), now);
      if (next) await saveAttempt(sql, { ...next, call: beginAttempt(next.call, now) });
      return next;
    });
    if (!claimed) return;
    const outcome =
      route && route.kind !== 'channel'
        ? await postEvent(context, route, claimed.event, claimed.call.key)
        : { error: 'it is no longer configured' };
    const accepted = await takeTurn(context, (turn) => record(turn, claimed, outcome));
    metrics.routeCalls.inc({ outcome: accepted ? 'accepted' : 'failed' });
    const { model, action } = claimed.event;
    log[accepted ? 'info' : 'warn']({ route: name, model, action, ...outcome }, 'Called a route');
    // A service that is down or limiting us gets one call a pass.
    if (!accepted && isPassing(outcome)) return;
  }
}

/** Sends what PagerDuty and the alert webhooks are owed. It needs no Slack, and each route has its own queue. */
export async function sendToRoutes(context: Context): Promise<void> {
  const waiting = await routeBacklogs(context.sources.store);
  await allFinished(waiting.map(({ route }) => drain(context, route)));
}
