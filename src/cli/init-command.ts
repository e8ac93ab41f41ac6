import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { messageOf, UserError } from '../config/errors.js';
import { configFile } from '../config/load.js';
import { redact, secretsInUrl } from '../config/secrets.js';
import { addDays } from '../days/days.js';
import type { DraftRequest, draftConfig } from '../setup/draft.js';
import type { Draft } from '../setup/draft-text.js';
import { openWarehouses, type Warehouses } from '../warehouse/warehouses.js';
import { counted, print, printTable, spanText } from './output.js';

export type DraftOptions = Omit<DraftRequest, 'predictions' | 'file' | 'env' | 'now' | 'existing'>;
type Drafted = Awaited<ReturnType<typeof draftConfig>>;

/** There is no configuration to put these keys in yet. */
const asOptions = (message: string): string =>
  message
    .replace(' beside "file"', '')
    .replaceAll('decimal: ', '--decimal ')
    .replaceAll('date_order: ', '--date-order ');

export async function draftFrom(warehouses: Warehouses, request: Omit<DraftRequest, 'env' | 'now'>): Promise<Drafted> {
  const { env } = process;
  const { draftConfig } = await import('../setup/draft.js');
  return draftConfig(warehouses, { ...request, env, now: new Date() }).catch((error: unknown) => {
    throw error instanceof UserError
      ? new UserError(asOptions(redact(error.message, secretsInUrl(env.WAREHOUSE_URL))))
      : error;
  });
}

function outcomeText({ roles: { labels }, labels: source, delayDays }: Draft): string {
  if (!labels) return 'none found';
  const place = source ? ` in ${'table' in source ? source.table : source.file}` : '';
  return `${labels.label ?? labels.event_time}${place}, ${labels.label ? 'after' : 'within'} ${counted(delayDays, 'day')}`;
}

function guessRow(draft: Draft): string[] {
  const { task, features, time, score, prediction } = draft.roles;
  const output = typeof score === 'object' ? Object.values(score).join(', ') : (score ?? prediction ?? '');
  return [draft.name, task, spanText(draft.covered), time, output, String(features.length), outcomeText(draft)];
}

export async function printGuesses({ drafts, notes }: Drafted): Promise<void> {
  await printTable(['Model', 'Task', 'Rows from', 'Time', 'Output', 'Features', 'Outcome'], drafts.map(guessRow));
  const leftOut = drafts.flatMap(({ roles }) =>
    roles.leftOut.map(({ name, why }) => `"${name}" is no feature: ${why}.`),
  );
  print(
    '',
    ...new Set(leftOut),
    ...[...new Set(drafts.flatMap((draft) => draft.notes))].map(
      (note) => `${drafts.flatMap((draft) => (draft.notes.includes(note) ? draft.name : [])).join(', ')}: ${note}`,
    ),
    ...notes,
    ...(drafts.every(({ roles }) => roles.labels)
      ? []
      : ['Where no outcome was found, name its table or file with --labels, or its column with --label.']),
  );
}

async function init(predictions: string, options: DraftOptions): Promise<void> {
  const file = configFile(process.env);
  const read = (): string | undefined => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);
  const existing = read();
  const warehouses = openWarehouses();
  const drafted = await draftFrom(warehouses, { ...options, predictions, file, existing }).finally(() =>
    warehouses.close(),
  );
  if (read() !== existing) throw new UserError(`${file} was changed meanwhile. Run this again.`);
  try {
    writeFileSync(file, drafted.text);
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}. Name another file in DRIFTWATCH_CONFIG.`);
  }
  const models = counted(drafted.drafts.length, 'model');
  print(existing === undefined ? `Wrote ${file}, with ${models}.` : `Added ${models} to ${file}.`, '');
  await printGuesses(drafted);
  const { name, reference, covered } = drafted.drafts[0] as Draft;
  const from = addDays(reference.to, 1);
  print(
    'Check its guesses and change the lines marked EDIT. Then run:',
    '  driftwatch doctor',
    ...(from <= covered.to
      ? [`  driftwatch backtest ${/^[\w.-]+$/.test(name) ? name : 'MODEL'} --from ${from} --to ${covered.to}`]
      : []),
    '  driftwatch sandbox',
  );
}

export function withDraftOptions(command: Command): Command {
  return command
    .argument('<table-or-file>', 'such as ml.churn_scores, scores.csv or "scores/*.parquet"')
    .option('--labels <table-or-file>', 'where the outcomes are')
    .option('--name <name>', "the model's name; in a log of several, the one to draft")
    .option('--time <column>', 'when a prediction was made, if the guess is wrong')
    .option('--score <column>', "the probability, or a regression's prediction, if the guess is wrong")
    .option('--label <column>', 'the outcome, if the guess is wrong')
    .option('--importances <file>', "the features' importances: a CSV, or the JSON that MLflow logs")
    .addOption(new Option('--decimal <mark>', 'for a file with numbers such as 1.234').choices(['.', ',']))
    .addOption(
      new Option('--date-order <order>', 'for a file with dates such as 01/02/2026').choices(['dmy', 'mdy', 'ymd']),
    );
}

export function registerInit(program: Command): void {
  withDraftOptions(program.command('init'))
    .description('draft a configuration, or add to it, from a table (in WAREHOUSE_URL) or a file of predictions')
    .action(init);
}
