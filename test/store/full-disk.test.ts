import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../support/stage.js';

const FILLER = path.resolve('test/store/filler.mjs');

/** Runs a command on a small file system that only it can see. */
function onSmallDisk(...command) {
  const script = 'mount -t tmpfs -o size=120m tmpfs "$0" && cd "$0" && exec "$@"';
  const options = { encoding: 'utf8', timeout: 60_000, killSignal: 'SIGKILL' };
  return spawnSync('unshare', ['-rm', 'sh', '-c', script, ...command], options);
}

it('refuses writes on a full disk without hanging, goes on reading, and writes again once there is room', (test) => {
  const folder = scratchFolder();
  if (onSmallDisk(folder, 'true').status !== 0) test.skip('This system does not let a test mount a file system.');
  expect(onSmallDisk(folder, process.execPath, FILLER).stdout.trim().split('\n')).toEqual([
    'The disk that holds .driftwatch has under 32 MB free. Make room on it.',
    'read',
    'written',
  ]);
});
