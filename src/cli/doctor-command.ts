import type { Command } from 'commander';
import { openWarehouses } from '../warehouse/warehouses.js';
import { type OutputOptions, withOutputOptions } from './arguments.js';
import { printSql } from './output.js';
import { printFindings } from './print-findings.js';

export function registerDoctor(program: Command): void {
  withOutputOptions(program.command('doctor'))
    .description('check the set-up and say how to fix it: exit 0 ready, 1 something fails; changes nothing')
    .option(
      '--post <channel id>',
      'also post one test thread there, with each kind of block, and report what Slack refuses',
    )
    .action(async ({ json, showSql, post }: OutputOptions & { post?: string }) => {
      const { diagnose } = await import('../setup/doctor.js');
      const warehouses = openWarehouses({ onSql: showSql ? printSql : undefined });
      await printFindings(diagnose(warehouses, process.env, new Date(), post), json).finally(() => warehouses.close());
    });
}
