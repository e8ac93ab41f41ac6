import { DateTime, type DurationLike } from 'luxon';
import type { Config } from '../config/model.js';
import type { Sources } from '../history/sources.js';
import { type Bot, startBot } from '../slack/bot.js';
import { createLog } from '../slack/log.js';
import { keepAwake } from '../slack/timer.js';
import { openEmbeddedStore } from '../store/embedded-store.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type PipelineStandIn, startPipeline } from './pipeline.js';
import { type StandIn, startStandIn } from './slack/stand-in.js';
import type { WorkspaceSeed } from './slack/workspace.js';

export interface SimulationOptions {
  config: Config;
  /** The caller closes them. */
  warehouses: Warehouses;
  people: Omit<WorkspaceSeed, 'now'>;
  start: Date;
  /** A folder of the user's own wording. */
  templates?: string;
}

/** The real bot on a clock that can be moved on. Slack, the store and the retrain webhook are all stand-ins. */
export interface Simulation {
  config: Config;
  sources: Sources;
  slack: StandIn;
  pipeline: PipelineStandIn;
  now(): Date;
  /** Starts the bot, or starts it again on a changed configuration, and lets it do what is due. */
  run(config?: Config): Promise<void>;
  /** Moves the clock on, and lets the bot do what has become due. */
  advance(by: DurationLike): Promise<void>;
  close(): Promise<void>;
}

export async function openSimulation(options: SimulationOptions): Promise<Simulation> {
  const { warehouses, people, start, templates } = options;
  // Between moves the clock ticks at the usual rate, so that retries and timeouts still come due.
  let offset = start.getTime() - Date.now();
  const now = (): Date => new Date(Date.now() + offset);
  const sources = { store: await openEmbeddedStore(), warehouses };
  const [slack, pipeline] = await Promise.all([startStandIn({ ...people, now }), startPipeline()]);
  // All that the bot sees of the environment: nothing in it can lead to the user's Slack.
  const env = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    DRIFTWATCH_TEMPLATES: templates,
  };
  let running: { bot: Bot; stopTimer(): void } | undefined;

  async function stop(): Promise<void> {
    running?.stopTimer();
    await running?.bot.stop();
    running = undefined;
  }

  const simulation: Simulation = {
    config: options.config,
    sources,
    slack,
    pipeline,
    now,
    async run(config = simulation.config) {
      await stop();
      const webhook = { url: pipeline.url, headers: {} };
      const models = config.models.map((model) => ({ ...model, review: { ...model.review, webhook } }));
      simulation.config = { ...config, models };
      const log = createLog(config.secrets, 'error');
      const bot = await startBot({ config: simulation.config, sources, env, clock: now, log });
      running = { bot, stopTimer: keepAwake(bot) };
      await bot.wake();
    },
    async advance(by) {
      const before = now();
      offset +=
        DateTime.fromJSDate(before, { zone: simulation.config.timezone }).plus(by).toMillis() - before.getTime();
      await running?.bot.wake();
    },
    async close() {
      await stop();
      await Promise.all([slack.close(), pipeline.close(), sources.store.close()]);
    },
  };
  return simulation;
}
