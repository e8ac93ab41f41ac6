import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { type Context, modelNames, takeTurn } from '../bot/context.js';
import { Metrics } from '../bot/metrics.js';
import type { Environment } from '../config/environment.js';
import { metricsTokenOf } from '../config/metrics-token.js';
import type { Config } from '../config/model.js';
import { callPipelines } from '../delivery/call-pipelines.js';
import { deliver } from '../delivery/deliver.js';
import { sendToRoutes } from '../delivery/send-to-routes.js';
import type { Sources } from '../history/sources.js';
import { loadWording } from '../messages/wording.js';
import { heartbeat, type Vitals } from '../schedule/health.js';
import { refuseOtherConfiguration, retireModels } from '../schedule/retire-models.js';
import { runDueModels } from '../schedule/run-due.js';
import { queueDigests } from '../schedule/send-digests.js';
import { Leases } from '../store/leases.js';
import { listenForButtons } from './buttons.js';
import { listenForCommands } from './commands.js';
import { connect } from './connection.js';
import { Desk } from './desk.js';
import { listenForHome, refreshHomes } from './home-tab.js';
import { createSender } from './sender.js';
import { statusRoutes } from './status-routes.js';
import { Workspace } from './workspace.js';

export interface BotOptions {
  config: Config;
  sources: Sources;
  env: Environment;
  clock: () => Date;
  log: Logger;
  /** Models that the operator has agreed to close the incidents and reviews of. */
  retire?: string[];
}

export interface Bot {
  /** Where it serves HTTP, if it does. */
  url?: string;
  /** Runs what is due at `clock()`, then delivers until nothing more can be sent. Failures are logged, never thrown. */
  wake(): Promise<void>;
  /** Resolves once the commands, clicks and forms that have been acknowledged are dealt with. */
  idle(): Promise<void>;
  /** Finishes or releases its work within a few seconds. The caller closes `sources`. */
  stop(): Promise<void>;
}

const STOP_MS = 6000;

/** Starts listening to Slack. It keeps no time of its own: nothing scheduled happens until it is woken. */
export async function startBot({ config, sources, env, clock, log, retire = [] }: BotOptions): Promise<Bot> {
  await refuseOtherConfiguration(sources.store, config, retire);
  const metricsToken = metricsTokenOf(env);
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  const say = loadWording(env.DRIFTWATCH_TEMPLATES, config.timezone);
  const leases = new Leases(sources.store);
  const context: Context = {
    config,
    sources,
    clock,
    log,
    say,
    leases,
    metrics: new Metrics(),
    webhookSecret: env.WEBHOOK_SECRET,
    stopping: stopper.signal,
  };
  const connection = connect(env, log);
  const workspace = new Workspace(connection.client, sources.store);
  const sender = createSender(workspace, say);
  const vitals: Vitals = { startedAt: clock(), failingWork: new Set() };
  const unseen = new Set(modelNames(config));

  /** A task runs once at a time. Calls made while it runs share one further run. */
  function task(name: string, work: () => Promise<void>): () => Promise<void> {
    const queue = pLimit(1);
    let next: Promise<void> | undefined;
    const run = async (): Promise<void> => {
      next = undefined;
      if (!stopper.signal.aborted) await work().catch((err: unknown) => log.error({ err }, `Could not ${name}`));
    };
    return () => (next ??= queue(run));
  }
  /** The bot is unhealthy from when such a task fails until it next succeeds. */
  const vitalTask = (name: string, work: () => Promise<void>): (() => Promise<void>) =>
    task(name, async () => {
      await work().catch((error: unknown) => {
        vitals.failingWork.add(name);
        throw error;
      });
      vitals.failingWork.delete(name);
    });
  const judge = vitalTask('run what is due', async () => {
    if (unseen.size === config.models.length) await takeTurn(context, retireModels);
    await runDueModels(context, unseen).finally(() => queueDigests(context));
  });
  const call = vitalTask('call the pipelines', () => callPipelines(context));
  const send = vitalTask('deliver', () => deliver(context, sender));
  const page = vitalTask('send to the routes', () => sendToRoutes(context));
  const redraw = task('redraw the Home tabs', () => refreshHomes(desk));
  const beat = task(
    'send the heartbeat',
    env.HEARTBEAT_URL ? heartbeat(context, env.HEARTBEAT_URL, vitals) : async () => {},
  );

  let awake = 0;
  async function wake(): Promise<void> {
    // A long run must not hold back what is already waiting to go out.
    const meanwhile = awake++ > 0 ? send() : undefined;
    // Nothing for Slack waits for a route, and no route for Slack.
    const retried = page();
    const judged = judge();
    const paged = judged.then(page);
    await Promise.all([meanwhile, call(), judged]);
    await send();
    awake--;
    await Promise.all([beat(), redraw(), retried, paged]);
  }

  const desk: Desk = new Desk(context, workspace, async () => void (await Promise.all([send(), wake()])));
  listenForCommands(connection.app, desk);
  listenForButtons(connection.app, desk);
  listenForHome(connection.app, desk);
  const url = await connection
    .open(workspace, statusRoutes(context, vitals, metricsToken))
    .catch(async (error: unknown) => {
      await connection.close();
      throw error;
    });

  return {
    url,
    wake,
    idle: () => desk.idle(),
    async stop() {
      stopper.abort();
      const finished = Promise.allSettled([connection.close(), desk.idle(), judge(), call(), send(), page()]);
      await Promise.race([finished, sleep(STOP_MS, undefined, { ref: false })]);
      await leases.releaseAll().catch((err: unknown) => log.warn({ err }, 'The leases will lapse by themselves'));
    },
  };
}
