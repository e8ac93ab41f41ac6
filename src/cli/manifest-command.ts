import { type Command, InvalidArgumentError } from 'commander';

function addressArgument(text: string): string {
  if (!text.startsWith('https://') || !URL.canParse(text))
    throw new InvalidArgumentError('Slack needs an https address, such as https://driftwatch.example.com.');
  return text;
}

export function registerManifest(program: Command): void {
  program
    .command('manifest')
    .description('print the manifest from which to create the Slack app')
    .option('--url <address>', "the bot's public address, to use HTTP in place of Socket Mode", addressArgument)
    .action(async ({ url }: { url?: string }) => {
      const { appManifest } = await import('../setup/manifest.js');
      process.stdout.write(appManifest(url));
    });
}
