import type { Command } from 'commander';
import { loadConfig } from '../config/load.js';
import type { Config } from '../config/model.js';
import { redactError } from '../config/secrets.js';
import type { Day } from '../days/days.js';
import { openWarehouses, type Warehouses } from '../warehouse/warehouses.js';
import { dayArgument } from './arguments.js';
import { showStage, withPortOption } from './show-stage.js';

interface Options {
  port: number;
  date?: Day;
}

export function showSandbox(config: Config, warehouses: Warehouses, { port, date }: Options): Promise<void> {
  return showStage(async () => {
    const { openSandbox } = await import('../sandbox/sandbox.js');
    return openSandbox({
      config,
      warehouses,
      port,
      date,
      now: new Date(),
      templates: process.env.DRIFTWATCH_TEMPLATES,
    });
  }).catch((error: unknown) => {
    throw redactError(error, config.secrets);
  });
}

async function sandbox(options: Options): Promise<void> {
  const config = loadConfig({ env: process.env, webhooks: false });
  const warehouses = openWarehouses();
  await showSandbox(config, warehouses, options).catch(async (error: unknown) => {
    await warehouses.close();
    throw error;
  });
}

export function registerSandbox(program: Command): void {
  withPortOption(program.command('sandbox'))
    .description('see your own digest and alerts in a browser, without touching your store, Slack or webhook')
    .option('--date <day>', 'the simulated today (default: a week before the data ends)', dayArgument)
    .action(sandbox);
}
