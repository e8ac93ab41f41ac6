import { randomUUID } from 'node:crypto';
import { type Context, takeTurn } from '../bot/context.js';
import { channelsOf } from '../config/model.js';
import { routeChannels } from '../config/routes.js';
import { DAY_MS } from '../days/days.js';
import { note } from '../messages/blocks.js';
import { allFinished } from '../plumbing/all-finished.js';
import { appendAudit } from '../store/audit-log.js';
import {
  backlogs,
  beginPost,
  countFailure,
  discard,
  FAILURES_TO_STEP_ASIDE,
  forget,
  isLeftBehind,
  lastPostedAt,
  markAbsent,
  markEdited,
  markPosted,
  nextPending,
  type Pending,
  postpone,
  show,
} from '../store/outbox.js';
import { BAD_TOKEN, DeliveryFailure, FAILURES_TO_GO_PLAINER, type Sender } from './sender.js';

// Longer than a call may take, with time for Slack's history to show it.
const SETTLE_MS = 30_000;
const REFUSED_MS = 60_000;
const STEP_ASIDE_MS = 300_000;
// Whatever Slack answers, one message cannot keep a pass going for ever.
const TRIES_A_PASS = 6;

/** One step for one message: edit it, look for an unanswered post of it, or post it. */
async function send({ sources: { store }, clock, metrics }: Context, sender: Sender, message: Pending): Promise<void> {
  const { key, channel, ts, attemptedAt } = message;
  const whole = message.failures < FAILURES_TO_GO_PLAINER;
  if (ts) {
    await sender.edit(message);
    await markEdited(store, message);
  } else if (attemptedAt) {
    const settled = new Date(attemptedAt.getTime() + SETTLE_MS);
    const conclusive = clock() >= settled;
    // Our own clock may have been ahead of Slack's.
    const previous = (await lastPostedAt(store, channel)) ?? attemptedAt;
    const found = await sender.find(message, new Date(Math.min(previous.getTime(), attemptedAt.getTime())));
    if (found) await markPosted(store, key, found, whole);
    else if (conclusive) await markAbsent(store, key, attemptedAt);
    else await postpone(store, key, settled, null);
    return;
  } else {
    const now = clock();
    if (!(await beginPost(store, message, now))) return;
    const posted = await sender.post(message).catch(async (error: unknown) => {
      if (error instanceof DeliveryFailure && error.kind !== 'unknown') await markAbsent(store, key, now);
      throw error;
    });
    await markPosted(store, key, posted, whole);
  }
  metrics.deliveries.inc({ outcome: 'sent' });
}

async function reportRefusal(context: Context, { channel }: Pending, refusal: string): Promise<void> {
  await takeTurn(context, async ({ sql, now, say, config }) => {
    await appendAudit(sql, now, [{ kind: 'delivery.refused', model: null, reason: refusal, detail: { channel } }]);
    const refusing = (await backlogs(sql)).filter((backlog) => backlog.refusal).map((backlog) => backlog.channel);
    const elsewhere = channelsOf(config).find((other) => !refusing.includes(other));
    if (!elsewhere || BAD_TOKEN.test(refusal)) return;
    await show(sql, now, {
      key: `refused/${randomUUID()}`,
      channel: elsewhere,
      content: note(say, 'delivery.refused', { channel, refusal }),
    });
  });
}

async function abandon(context: Context, message: Pending, reason: string): Promise<void> {
  const { key, channel, ts } = message;
  await takeTurn(context, async ({ sql, now }) => {
    await (ts ? markEdited(sql, message) : discard(sql, key));
    await appendAudit(sql, now, [{ kind: 'delivery.abandoned', model: null, reason, detail: { channel, key } }]);
  });
}

async function recover(context: Context, message: Pending, failure: DeliveryFailure): Promise<void> {
  const { config, sources, clock, log, metrics } = context;
  const { key, channel, ts, attemptedAt } = message;
  const { kind, code, retryAfterMs } = failure;
  const wait = (ms: number, refusal: string | null = message.refusal): Promise<void> =>
    postpone(sources.store, key, new Date(clock().getTime() + ms), refusal);
  metrics.deliveries.inc({ outcome: kind });
  log[kind === 'refused' || kind === 'unfit' ? 'error' : 'warn'](
    { channel, key, kind, code },
    'Slack did not take a message',
  );
  if (failure.mayBeOwnFault) {
    await countFailure(sources.store, key);
    const isSetAside = message.failures + 1 >= FAILURES_TO_STEP_ASIDE;
    if (isSetAside && (await isLeftBehind(sources.store, key, new Date(clock().getTime() - DAY_MS))))
      return abandon(context, message, code);
    if (isSetAside && kind === 'unknown') return wait(STEP_ASIDE_MS);
  }
  switch (kind) {
    case 'limited':
      return wait(retryAfterMs);
    case 'unknown':
      // A post without an answer is looked for at once, since finding it is always safe.
      return ts || attemptedAt ? wait(SETTLE_MS) : undefined;
    case 'refused':
      // A mistyped channel that has been corrected: what is still open has moved to the new one.
      if (![...channelsOf(config), ...routeChannels(config)].includes(channel)) return abandon(context, message, code);
      await wait(REFUSED_MS, code);
      return message.refusal ? undefined : reportRefusal(context, message, code);
    case 'gone':
      // Someone deleted the message, so it is posted afresh.
      return ts ? forget(sources.store, key) : wait(REFUSED_MS, code);
    case 'unfit':
      return abandon(context, message, code);
  }
}

/** In order, so a thread reads as it happened. */
async function deliverChannel(context: Context, sender: Sender, channel: string): Promise<void> {
  const { sources, clock, stopping } = context;
  const tries = new Map<string, number>();
  while (!stopping.aborted) {
    const message = await nextPending(sources.store, channel, clock());
    if (!message || (message.notBefore && message.notBefore > clock())) return;
    tries.set(message.key, (tries.get(message.key) ?? 0) + 1);
    if ((tries.get(message.key) as number) > TRIES_A_PASS) return;
    await send(context, sender, message).catch((error: unknown) => {
      if (!(error instanceof DeliveryFailure)) throw error;
      return recover(context, message, error);
    });
  }
}

/** Sends all that can be sent now. Each channel has its own queue, so one that refuses the bot holds up no other. */
export async function deliver(context: Context, sender: Sender): Promise<void> {
  const tried = new Set<string>();
  for (;;) {
    const waiting = (await backlogs(context.sources.store))
      .map(({ channel }) => channel)
      .filter((channel) => !tried.has(channel));
    if (waiting.length === 0) return;
    for (const channel of waiting) tried.add(channel);
    await allFinished(
      waiting.map((channel) =>
        context.leases.holding(`channel ${channel}`, () => deliverChannel(context, sender, channel)),
      ),
    );
  }
}
