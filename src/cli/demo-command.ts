import type { Command } from 'commander';
import { print } from './output.js';
import { showStage, withPortOption } from './show-stage.js';

export function registerDemo(program: Command): void {
  withPortOption(program.command('demo'))
    .description('try the bot in a browser, on generated data; it needs no account, token or configuration')
    .action(({ port }: { port: number }) =>
      showStage(async () => {
        print('Generating a year of predictions…');
        const { openDemo } = await import('../sandbox/demo/demo.js');
        return openDemo(port);
      }),
    );
}
