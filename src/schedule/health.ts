import { HEALTHS } from '../account/account.js';
import { type Context, modelNames } from '../bot/context.js';
import { wallClock, zoneOffset } from '../days/days.js';
import { lastChecks } from '../store/model-states.js';
import { backlogs } from '../store/outbox.js';
import { routeBacklogs } from '../store/routes.js';
import { isInFuture } from './clock-jumps.js';
import { modelMetrics } from './model-metrics.js';
import { lastSlot } from './slots.js';
import { summarise } from './summaries.js';

/** What this process knows of itself, and the store cannot. */
export interface Vitals {
  startedAt: Date;
  /** The kinds of work whose last attempt failed, as all do when the store's disk is full. */
  failingWork: Set<string>;
}

/** Counts only: the endpoint that serves this may be public. */
export interface BotHealth {
  healthy: boolean;
  /** Not looked at within an hour of when they were due, or last looked at in the future. */
  overdueModels: number;
  failingModels: number;
  failingWork: string[];
  /** Channels that refuse the bot, or whose messages have waited a quarter of an hour. */
  stuckChannels: number;
  /** PagerDuty and webhook routes that keep failing, or whose events have waited as long. */
  stuckRoutes: number;
  unsentMessages: number;
}

const LOOK_GRACE_MS = 3_600_000;
const DELIVERY_GRACE_MS = 900_000;
const HEARTBEAT_TIMEOUT_MS = 10_000;

/** One failing model is reported in Slack and leaves the bot healthy. When all fail, no work is getting done. */
export async function botHealth({ config, sources, clock }: Context, vitals: Vitals): Promise<BotHealth> {
  const [now, { startedAt, failingWork }] = [clock().getTime(), vitals];
  const checks = await lastChecks(sources.store, modelNames(config));
  const owed = lastSlot(config.schedule, new Date(now - LOOK_GRACE_MS), config.timezone);
  const isBehind = (instant: Date): boolean => wallClock(instant, config.timezone) < owed;
  const hadTime = isBehind(startedAt) || isInFuture(startedAt, clock());
  const overdueModels = config.models.filter(({ name }) => {
    const checkedAt = checks.get(name)?.checkedAt ?? startedAt;
    return isInFuture(checkedAt, clock()) || (hadTime && isBehind(checkedAt));
  }).length;
  const failingModels = [...checks.values()].filter(({ retryAt }) => retryAt).length;
  const waiting = await backlogs(sources.store);
  const isLate = (since: Date): boolean => now - since.getTime() > DELIVERY_GRACE_MS;
  const stuckChannels = waiting.filter(({ refusal, since }) => refusal || isLate(since)).length;
  const stuckRoutes = (await routeBacklogs(sources.store)).filter(
    ({ failure, since }) => failure || isLate(since),
  ).length;
  return {
    healthy:
      overdueModels + stuckChannels + stuckRoutes + failingWork.size === 0 && failingModels < config.models.length,
    overdueModels,
    failingModels,
    failingWork: [...failingWork],
    stuckChannels,
    stuckRoutes,
    unsentMessages: waiting.reduce((sum, { messages }) => sum + messages, 0),
  };
}

/** In Prometheus's text format. Only a scraper that has shown the token gets anything that `namesModels`. */
export async function scrapeMetrics(context: Context, vitals: Vitals, namesModels: boolean): Promise<string> {
  const { metrics, sources, config, clock } = context;
  const health = await botHealth(context, vitals);
  const summaries = await summarise(sources.store, config.models, clock());
  for (const state of HEALTHS)
    metrics.models.set({ state }, summaries.filter((summary) => summary.health === state).length);
  metrics.healthy.set(Number(health.healthy));
  metrics.unsent.set(health.unsentMessages);
  return (await metrics.registry.metrics()) + (namesModels ? await modelMetrics(config, summaries) : '');
}

/** The returned function pings once for each slot of the schedule, and only while the bot is healthy. */
export function heartbeat(context: Context, url: string, vitals: Vitals): () => Promise<void> {
  let pinged = '';
  return async () => {
    const [{ schedule, timezone }, now] = [context.config, context.clock()];
    // The offset tells apart the two hours that read alike when clocks go back.
    const slot = `${lastSlot(schedule, now, timezone)} ${zoneOffset(now, timezone)}`;
    if (slot === pinged || !(await botHealth(context, vitals)).healthy) return;
    const response = await fetch(url, { signal: AbortSignal.timeout(HEARTBEAT_TIMEOUT_MS) });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`HEARTBEAT_URL answered HTTP ${response.status}.`);
    pinged = slot;
  };
}
