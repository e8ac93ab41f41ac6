import type { Command } from 'commander';
import { UserError } from '../config/errors.js';
import type { Bot } from '../slack/bot.js';
import { withSession } from './session.js';

// Hosts commonly kill a process ten seconds after asking it to stop.
const EXIT_WITHIN_MS = 8000;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

/** The time, and what wakes the bot as it passes. `keepAwake` returns the function that stops it. */
export interface Timekeeper {
  clock: () => Date;
  keepAwake(bot: Bot): () => void;
}

interface ServeOptions {
  requireDatabase?: boolean;
  retire?: string[];
}

export async function serve(
  { requireDatabase, retire }: ServeOptions,
  { clock, keepAwake }: Timekeeper,
): Promise<void> {
  const { env } = process;
  if (requireDatabase && !env.DATABASE_URL) {
    throw new UserError(
      'DATABASE_URL is not set, and this host may wipe its disk, and the audit log with it. Set it to a PostgreSQL database.',
    );
  }
  const level = env.LOG_LEVEL || 'info';
  if (!LOG_LEVELS.includes(level))
    throw new UserError(`LOG_LEVEL is not a level. Use one of: ${LOG_LEVELS.join(', ')}.`);
  const [{ startBot }, { createLog }] = await Promise.all([import('../slack/bot.js'), import('../slack/log.js')]);

  await withSession({ webhooks: true, lends: true }, async ({ config, sources }) => {
    const log = createLog(config.secrets, level);
    // Node's own report of a crash would not leave out secrets.
    process.on('uncaughtException', (err) => {
      log.fatal({ err }, 'Driftwatch has crashed');
      process.exit(1);
    });
    const bot = await startBot({ config, sources, env, clock, log, retire });
    log.info(
      { models: config.models.length, url: bot.url, socketMode: Boolean(env.SLACK_APP_TOKEN) },
      'Driftwatch is running',
    );
    const stopTimer = keepAwake(bot);
    const signal = await new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
    log.info({ signal }, 'Stopping');
    // A warehouse query that is still running has stored nothing, and the next start repeats it.
    setTimeout(() => process.exit(), EXIT_WITHIN_MS).unref();
    stopTimer();
    await bot.stop();
  });
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run the Slack bot')
    .option('--require-database', 'refuse to start without DATABASE_URL, for hosts that wipe their disks')
    .option(
      '--retire <models...>',
      'agree to close the incidents and reviews of models that have left the configuration',
    )
    .action(async (options: ServeOptions) => {
      const { keepAwake } = await import('../slack/timer.js');
      await serve(options, { clock: () => new Date(), keepAwake });
    });
}
