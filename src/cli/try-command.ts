import type { Command } from 'commander';
import { UserError } from '../config/errors.js';
import { parseConfig } from '../config/load.js';
import { type Config, modelNamed } from '../config/model.js';
import { redactError } from '../config/secrets.js';
import { addDays, later } from '../days/days.js';
import type { Draft } from '../setup/draft-text.js';
import { openWarehouses, type Warehouses } from '../warehouse/warehouses.js';
import { printBacktest, TABULATED } from './backtest-command.js';
import { type DraftOptions, draftFrom, printGuesses, withDraftOptions } from './init-command.js';
import { print } from './output.js';
import { progressLine } from './progress.js';
import { showSandbox } from './sandbox-command.js';
import { withPortOption } from './show-stage.js';

// Never written. Paths in the draft start from its folder.
const DRAFT_FILE = 'the draft';
const DAYS_REPLAYED = 365;

/** Backtests what follows each reference, in a store in memory. Returns the names of the models that could be judged. */
async function backtestDrafts(warehouses: Warehouses, config: Config, drafts: Draft[]): Promise<string[]> {
  const [{ runBacktest }, { openEmbeddedStore }] = await Promise.all([
    import('../reports/backtest.js'),
    import('../store/embedded-store.js'),
  ]);
  const store = await openEmbeddedStore();
  const progress = progressLine(process.stderr);
  const judged: string[] = [];
  try {
    for (const { name, reference, covered } of drafts) {
      const model = modelNamed(config, name);
      const span = { from: later(addDays(reference.to, 1), addDays(covered.to, 1 - DAYS_REPLAYED)), to: covered.to };
      print('');
      try {
        if (span.from > span.to) throw new UserError('It needs rows of two or more complete days.');
        const options = { now: new Date(), onProgress: progress.show };
        const backtest = await runBacktest({ store, warehouses }, model, span, options, TABULATED).finally(
          progress.clear,
        );
        await printBacktest(model, backtest);
        judged.push(name);
      } catch (error) {
        print(`${name} cannot be judged. ${redactError(error, config.secrets).message}`);
      }
    }
  } finally {
    await store.close();
  }
  return judged;
}

async function tryOut(predictions: string, { port, ...options }: DraftOptions & { port: number }): Promise<void> {
  // The migration library's loader would leave a cache folder behind.
  process.env.JITI_FS_CACHE = 'false';
  const warehouses = openWarehouses();
  try {
    const drafted = await draftFrom(warehouses, { ...options, predictions, file: DRAFT_FILE });
    await printGuesses(drafted);
    const config = parseConfig(drafted.text, DRAFT_FILE, { env: process.env, webhooks: false });
    const judged = await backtestDrafts(warehouses, config, drafted.drafts);
    if (judged.length === 0) throw new UserError('To edit the draft, run "driftwatch init" with the same arguments.');
    print(
      '',
      'Each reference is the start of the log, taken on trust. Nothing is saved: to keep the draft and edit it, run "driftwatch init" with the same source.',
    );
    await showSandbox({ ...config, models: config.models.filter(({ name }) => judged.includes(name)) }, warehouses, {
      port,
    });
  } catch (error) {
    await warehouses.close();
    throw error;
  }
}

export function registerTry(program: Command): void {
  withPortOption(withDraftOptions(program.command('try')))
    .description('draft, backtest and open the sandbox on a table or file of predictions; saves nothing')
    .action(tryOut);
}
