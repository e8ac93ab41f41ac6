import type { Command } from 'commander';
import type { Finding } from '../setup/finding.js';
import { openWarehouses } from '../warehouse/warehouses.js';
import { type OutputOptions, withOutputOptions } from './arguments.js';
import { counted, print, printJson, printSql } from './output.js';

const MARKS = { ok: 'ok  ', warn: 'WARN', fail: 'FAIL' };

export function registerDoctor(program: Command): void {
  withOutputOptions(program.command('doctor'))
    .description('check the set-up and say how to fix it: exit 0 ready, 1 something fails; changes nothing')
    .action(async ({ json, showSql }: OutputOptions) => {
      const { diagnose } = await import('../setup/doctor.js');
      const warehouses = openWarehouses({ onSql: showSql ? printSql : undefined });
      const findings: Finding[] = [];
      try {
        for await (const finding of diagnose(warehouses, process.env, new Date())) {
          findings.push(finding);
          if (!json) print(`${MARKS[finding.status]}  ${finding.topic}: ${finding.text}`);
        }
      } finally {
        await warehouses.close();
      }
      const having = (status: Finding['status']): number => findings.filter((one) => one.status === status).length;
      if (json) printJson({ findings });
      else print('', `${counted(having('fail'), 'failure')}, ${counted(having('warn'), 'warning')}.`);
      process.exitCode = having('fail') > 0 ? 1 : 0;
    });
}
