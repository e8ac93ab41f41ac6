import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import { configFile, loadConfig, parseConfig } from '../config/load.js';
import { withJsonOption } from './arguments.js';
import { printFindings } from './print-findings.js';

/** The configuration as another file has it, or else as it was at a Git revision. */
function earlierText(base: string, file: string): string {
  if (statSync(base, { throwIfNoEntry: false })?.isFile()) return readFileSync(base, 'utf8');
  const options = { cwd: path.dirname(file), encoding: 'utf8', maxBuffer: LIMITS.configBytes } as const;
  const shown = spawnSync('git', ['show', '--end-of-options', `${base}:./${path.basename(file)}`], options);
  if (shown.status === 0) return shown.stdout;
  const problem = (shown.error?.message ?? shown.stderr).trim().replace(/\.$/, '');
  throw new UserError(
    `--against is neither a file nor a Git revision that has ${file}: ${problem}. In CI, fetch it first.`,
  );
}

export function registerValidate(program: Command): void {
  withJsonOption(program.command('validate'))
    .description('check the configuration offline, for CI: exit 0 valid, 1 something fails, 2 it does not load')
    .option('--against <revision or file>', 'also review what changed since then, such as origin/main')
    .action(async ({ against, json }: { against?: string; json?: boolean }) => {
      const [{ checkTemplates }, { compareConfigs }, { ok }] = await Promise.all([
        import('../setup/check-templates.js'),
        import('../setup/validate.js'),
        import('../setup/finding.js'),
      ]);
      const [file, options] = [configFile(process.env), { env: process.env, webhooks: true, offline: true }];
      const config = loadConfig(options);
      const before = against && parseConfig(earlierText(against, file), against, options);
      const findings = [
        ok('configuration', `${file} loads.`),
        ...(await checkTemplates(process.env)),
        ...(before ? compareConfigs(before, config) : []),
      ];
      await printFindings(findings, json);
    });
}
