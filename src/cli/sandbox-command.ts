import type { Command } from 'commander';
import { loadConfig } from '../config/load.js';
import { redactError } from '../config/secrets.js';
import type { Day } from '../days/days.js';
import { openWarehouses } from '../warehouse/warehouses.js';
import { dayArgument } from './arguments.js';
import { showStage, withPortOption } from './show-stage.js';

async function sandbox({ port, date }: { port: number; date?: Day }): Promise<void> {
  const { env } = process;
  const config = loadConfig({ env, webhooks: false });
  const warehouses = openWarehouses();
  try {
    await showStage(async () => {
      const { openSandbox } = await import('../sandbox/sandbox.js');
      return openSandbox({ config, warehouses, port, date, now: new Date(), templates: env.DRIFTWATCH_TEMPLATES });
    });
  } catch (error) {
    await warehouses.close();
    throw redactError(error, config.secrets);
  }
}

export function registerSandbox(program: Command): void {
  withPortOption(program.command('sandbox'))
    .description('see your own digest and alerts in a browser, without touching your store, Slack or webhook')
    .option('--date <day>', 'the simulated today (default: a week before the data ends)', dayArgument)
    .action(sandbox);
}
