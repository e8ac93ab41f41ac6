import { userInfo } from 'node:os';
import { type Command, InvalidArgumentError } from 'commander';
import { LIMITS } from '../config/limits.js';
import { redact } from '../config/secrets.js';
import type { Span } from '../days/days.js';
import { type ReferenceChoice, referenceChoices } from '../store/references.js';
import { numberArgument, type OutputOptions, withJsonOption, withOutputOptions, withSpanOptions } from './arguments.js';
import { counted, print, printJson, printTable, spanText } from './output.js';
import { type Session, withModel } from './session.js';

interface ChangeOptions extends OutputOptions {
  reason: string;
  by?: string;
  modelVersion?: string;
}

function textArgument(text: string): string {
  if (text.trim() === '' || text.length > LIMITS.textLength) {
    throw new InvalidArgumentError(`Write 1 to ${LIMITS.textLength} characters: it goes on record.`);
  }
  return text.trim();
}

function withChangeOptions(command: Command): Command {
  return withOutputOptions(command)
    .requiredOption('--reason <text>', 'why; it goes in the audit log and to Slack', textArgument)
    .option('--by <name>', 'who decided, as a name or a Slack member id (default: your user name)', textArgument)
    .option('--model-version <version>', 'which version, if the predictions have a version column');
}

function chooser(
  { config, now }: Session,
  { reason, by, modelVersion }: ChangeOptions,
): { actor: string; reason: string; version?: string; now: Date } {
  return { actor: by ?? userInfo().username, reason: redact(reason, config.secrets), version: modelVersion, now };
}

const periodOf = ({ span }: ReferenceChoice): string => (span ? spanText(span) : 'its own source');

function printChosen(model: string, choice: ReferenceChoice, { json }: OutputOptions): void {
  if (json) printJson(choice);
  else {
    print(
      `Reference ${choice.number} is now in force for ${model}: ${periodOf(choice)}, ${counted(choice.rows, 'row')}.`,
      'The bot logs it, announces it and judges the latest batch against it as soon as it is running.',
    );
  }
}

async function list(name: string, options: OutputOptions): Promise<void> {
  const choices = await withModel(name, {}, (model, { sources }) => referenceChoices(sources.store, model.name));
  const references = choices.map((choice) => ({
    ...choice,
    inForce: choices.findLast(({ version }) => version === choice.version) === choice,
  }));
  if (options.json) return printJson({ references });
  if (references.length === 0)
    return print(`${name} has no reference yet. The first command that needs one builds it.`);
  await printTable(
    ['Reference', 'Period', 'Rows', 'Chosen', 'By', 'Why'],
    references.map((choice) => [
      `${choice.number}${choice.version && ` of version ${choice.version}`}${choice.inForce ? ' (in force)' : ''}`,
      periodOf(choice),
      choice.rows.toLocaleString('en'),
      choice.chosenAt.toISOString().slice(0, 10),
      choice.actor,
      choice.reason,
    ]),
  );
}

export function registerReference(program: Command): void {
  const reference = program.command('reference').description("list, set and roll back a model's references");
  withJsonOption(reference.command('list', { isDefault: true }))
    .description('every reference that has been in force, with who chose it and why')
    .argument('<model>')
    .action(list);

  withChangeOptions(withSpanOptions(reference.command('set')))
    .description('freeze a period of the predictions as the new reference')
    .argument('<model>')
    .action(async (name: string, options: ChangeOptions & Span) => {
      const { setReference } = await import('../references/choose-reference.js');
      const span = { from: options.from, to: options.to };
      const choice = await withModel(name, options, (model, session) =>
        setReference(session.sources, model, {
          ...chooser(session, options),
          span,
          onProgress: session.onProgress,
        }),
      );
      printChosen(name, choice, options);
    });

  withChangeOptions(reference.command('rollback'))
    .description('put an earlier reference back in force')
    .argument('<model>')
    .argument('<number>', 'its number, as "reference list" shows it', numberArgument)
    .action(async (name: string, number: number, options: ChangeOptions) => {
      const { restoreReference } = await import('../references/choose-reference.js');
      const choice = await withModel(name, options, (model, session) =>
        restoreReference(session.sources.store, model, {
          ...chooser(session, options),
          number,
        }),
      );
      printChosen(name, choice, options);
    });
}
