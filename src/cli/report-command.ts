import type { Command } from 'commander';
import type { Span } from '../days/days.js';
import { dayArgument, withShowSqlOption } from './arguments.js';
import { outArgument, saveAs } from './out-file.js';
import { withModel } from './session.js';

export function registerReport(program: Command): void {
  withShowSqlOption(program.command('report'))
    .description("write a model's record as one self-contained HTML file")
    .argument('<model>')
    .requiredOption('--out <file>', 'the file to write', outArgument)
    .option('--from <day>', 'the first day (default: the day after the reference, or about a year back)', dayArgument)
    .option('--to <day>', 'the last day, included (default: the last complete day)', dayArgument)
    .action(async (name: string, options: Partial<Span> & { out: string; showSql?: boolean }) => {
      const { modelReport } = await import('../reports/report.js');
      const html = await withModel(name, options, (model, session) =>
        modelReport(session.sources, model, options, session),
      );
      await saveAs(options.out, html);
    });
}
