import type { Command } from 'commander';
import type { Result } from '../alerts/result.js';
import { type Day, dayAt } from '../days/days.js';
import { dayArgument, type OutputOptions, withOutputOptions } from './arguments.js';
import { counted, print, printJson, printTable, signalText, valueText } from './output.js';
import { withModel } from './session.js';

async function printGate(model: string, day: Day, results: Result[]): Promise<void> {
  const rows = counted(results[0]?.value ?? 0, 'row');
  const findings = results.filter(({ status }) => status === 'breach' || status === 'watch');
  const blocked = findings.some(({ blocks }) => blocks);
  print(
    blocked
      ? `BLOCKED: ${model} on ${day}, ${rows}. Fix it upstream and score it again; do not retrain.`
      : `Passed: ${model} on ${day}, ${rows}.`,
  );
  if (findings.length === 0) return;
  print('');
  findings.sort((a, b) => Number(b.blocks ?? false) - Number(a.blocks ?? false));
  await printTable(
    ['Status', 'Check', 'Value', 'Reference', 'Why'],
    findings.map((result) => [
      result.blocks ? 'blocks' : result.status,
      signalText(result),
      valueText(result),
      valueText({ value: result.baseline ?? null }),
      result.reason ?? '',
    ]),
  );
}

export function registerGate(program: Command): void {
  withOutputOptions(program.command('gate'))
    .description("check one day's batch for a pipeline: exit 0 passed, 1 blocked, 2 could not check")
    .argument('<model>')
    .option('--date <day>', "the batch's day (default: today)", dayArgument)
    .action(async (name: string, options: OutputOptions & { date?: Day }) => {
      const { runGate } = await import('../reports/gate.js');
      const { day, results } = await withModel(name, options, async (model, session) => {
        const day = options.date ?? dayAt(session.now, model.timezone);
        return { day, results: await runGate(session.sources, model, day, session) };
      });
      if (options.json) printJson({ results });
      else await printGate(name, day, results);
      process.exitCode = results.some(({ blocks }) => blocks) ? 1 : 0;
    });
}
