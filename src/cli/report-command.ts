import type { Command } from 'commander';
import { modelNamed } from '../config/model.js';
import type { Span } from '../profile/days.js';
import { dayArgument } from './arguments.js';
import { outArgument, saveAs } from './out-file.js';
import { withSession } from './session.js';

export function registerReport(program: Command): void {
  program
    .command('report')
    .description("write a model's record as one self-contained HTML file")
    .argument('<model>')
    .requiredOption('--out <file>', 'the file to write', outArgument)
    .option('--from <day>', 'the first day (default: the day after the reference, or about a year back)', dayArgument)
    .option('--to <day>', 'the last day, included (default: the last complete day)', dayArgument)
    .option('--show-sql', 'print each warehouse query to standard error')
    .action(async (name: string, options: Partial<Span> & { out: string; showSql?: boolean }) => {
      const { modelReport } = await import('../jobs/report.js');
      const html = await withSession(options, (session) =>
        modelReport(session.sources, modelNamed(session.config, name), options, session),
      );
      await saveAs(options.out, html);
    });
}
