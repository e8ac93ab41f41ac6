import { type Command, InvalidArgumentError } from 'commander';
import type { Stage } from '../sandbox/stage.js';
import { print } from './output.js';

const HIGHEST_PORT = 65_535;

function portArgument(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > HIGHEST_PORT) {
    throw new InvalidArgumentError(`Write a whole number up to ${HIGHEST_PORT}.`);
  }
  return Number(text);
}

export const withPortOption = (command: Command): Command =>
  command.option('--port <number>', "the page's port on 127.0.0.1; 0 picks a free one", portArgument, 0);

/** Serves the page until the user stops it. Nothing in it is worth saving, so stopping waits for no query. */
export async function showStage(open: () => Promise<Stage>): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(0));
  // The migration library's loader would leave a cache folder behind, though our migrations are plain SQL.
  process.env.JITI_FS_CACHE = 'false';
  const stage = await open();
  print(`Open ${stage.url} in a browser. Reading the history…`);
  await stage.ready.catch(async (error: unknown) => {
    await stage.close();
    throw error;
  });
  print('The bot has caught up. Press Ctrl+C to stop.');
}
