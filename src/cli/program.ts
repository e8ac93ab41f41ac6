import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { UserError } from '../config/errors.js';
import { registerAudit } from './audit-command.js';
import { registerBacktest } from './backtest-command.js';
import { registerDemo } from './demo-command.js';
import { registerDoctor } from './doctor-command.js';
import { loadEnvFile } from './env-file.js';
import { registerGate } from './gate-command.js';
import { registerInit } from './init-command.js';
import { registerManifest } from './manifest-command.js';
import { printJson } from './output.js';
import { registerPsi } from './psi-command.js';
import { registerReference } from './reference-command.js';
import { registerReport } from './report-command.js';
import { registerSandbox } from './sandbox-command.js';
import { registerServe } from './serve-command.js';
import { registerTemplates } from './templates-command.js';
import { registerTry } from './try-command.js';
import { registerValidate } from './validate-command.js';

// Exit code 1 means a finding, such as a blocked batch, so no failure may use it.
const COULD_NOT_RUN = 2;

// In the order of the help text, which is the order in which a new user needs them.
const COMMANDS = [
  registerDemo,
  registerTry,
  registerInit,
  registerDoctor,
  registerValidate,
  registerBacktest,
  registerSandbox,
  registerManifest,
  registerServe,
  registerGate,
  registerPsi,
  registerReference,
  registerReport,
  registerAudit,
  registerTemplates,
];

export async function runProgram(argv: string[]): Promise<void> {
  const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Command('driftwatch').description(description).version(version);
  // Otherwise --version after a command would print ours and exit 0, which a pipeline takes for a pass.
  program.enablePositionalOptions().showHelpAfterError().exitOverride();
  for (const register of COMMANDS) register(program);
  try {
    loadEnvFile();
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_RUN;
      return;
    }
    const message = error instanceof UserError ? error.message : inspect(error);
    process.stderr.write(`${message}\n`);
    if (argv.includes('--json')) printJson({ error: message });
    process.exitCode = COULD_NOT_RUN;
  }
}
