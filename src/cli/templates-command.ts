import type { Command } from 'commander';
import { UserError } from '../config/errors.js';
import { findParts } from '../setup/find-parts.js';

export function registerTemplates(program: Command): void {
  program
    .command('templates')
    .description("print the parts of the bot's wording, to copy into the folder DRIFTWATCH_TEMPLATES")
    .argument('[words...]', 'words from a message, or the name of a part (default: every part)')
    .action((typed: string[]) => {
      const words = typed.join(' ');
      const parts = findParts(words);
      if (parts.length === 0)
        throw new UserError(`No template holds "${words}". Try fewer words, without names or numbers.`);
      const printed = parts.map(({ name, file, source }) => `{{! ${name}, in ${file} }}\n${source}\n`);
      process.stdout.write(printed.join('\n'));
    });
}
