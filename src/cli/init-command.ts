import { existsSync, writeFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { messageOf, UserError } from '../config/errors.js';
import { configFile } from '../config/load.js';
import { redact, secretsInUrl } from '../config/secrets.js';
import { addDays } from '../days/days.js';
import type { DraftRequest } from '../setup/draft.js';
import { openWarehouses } from '../warehouse/warehouses.js';
import { counted, print, spanText } from './output.js';

type InitOptions = Omit<DraftRequest, 'predictions' | 'file' | 'env' | 'now'>;

/** There is no configuration to put these keys in yet. */
const asOptions = (message: string): string =>
  message
    .replace(' beside "file"', '')
    .replaceAll('decimal: ', '--decimal ')
    .replaceAll('date_order: ', '--date-order ');

async function init(predictions: string, options: InitOptions): Promise<void> {
  const { env } = process;
  const file = configFile(env);
  if (existsSync(file))
    throw new UserError(`${file} already exists. Move it, or name a new file in DRIFTWATCH_CONFIG.`);
  const { draftConfig } = await import('../setup/draft.js');
  const warehouses = openWarehouses();
  const { text, draft, covered, notes } = await draftConfig(warehouses, {
    ...options,
    predictions,
    file,
    env,
    now: new Date(),
  })
    .catch((error: unknown) => {
      throw error instanceof UserError
        ? new UserError(asOptions(redact(error.message, secretsInUrl(env.WAREHOUSE_URL))))
        : error;
    })
    .finally(() => warehouses.close());
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}. Name another file in DRIFTWATCH_CONFIG.`);
  }
  const { task, features, time, score, prediction, labels, leftOut } = draft.roles;
  const output = typeof score === 'object' ? Object.values(score).join('", "') : (score ?? prediction);
  const outcome = labels?.label ?? labels?.event_time;
  const from = addDays(draft.reference.to, 1);
  print(
    `Wrote ${file}: ${draft.name}, a ${task} model with ${counted(features.length, 'feature')} and rows from ${spanText(covered)}.`,
    `It takes "${time}" for the time and "${output}" for the model's output.`,
    outcome
      ? `It takes "${outcome}" for the outcome.`
      : 'It found no outcome. If one of the features is the outcome, delete the draft and name that column with --label.',
    ...(leftOut.length > 0 ? [`It leaves out ${counted(leftOut.length, 'column')}; its comments say why.`] : []),
    ...notes,
    'Check its guesses and change the lines marked EDIT. Then run:',
    '  driftwatch doctor',
    ...(from <= covered.to ? [`  driftwatch backtest ${draft.name} --from ${from} --to ${covered.to}`] : []),
    '  driftwatch sandbox',
  );
}

export function registerInit(program: Command): void {
  program
    .command('init')
    .description('draft a configuration from a table (in WAREHOUSE_URL) or a file of predictions')
    .argument('<table-or-file>', 'such as ml.churn_scores, scores.csv or "scores/*.parquet"')
    .option('--labels <table-or-file>', 'where the outcomes are')
    .option('--name <name>', "the model's name")
    .option('--time <column>', 'when a prediction was made, if the guess is wrong')
    .option('--score <column>', "the probability, or a regression's prediction, if the guess is wrong")
    .option('--label <column>', 'the outcome, if the guess is wrong')
    .addOption(new Option('--decimal <mark>', 'for a file with numbers such as 1.234').choices(['.', ',']))
    .addOption(
      new Option('--date-order <order>', 'for a file with dates such as 01/02/2026').choices(['dmy', 'mdy', 'ymd']),
    )
    .action(init);
}
