import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { BIN } from './site.js';

export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-test-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs `demo` or `sandbox` as a user would, and resolves once the bot has caught up. */
export async function startStage(args, cwd, env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
  const exited = once(child, 'exit');
  onTestFinished(() => void child.kill());
  const output = { stdout: '', stderr: '' };
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => {
      output.stderr += text;
    });
    child.stdout.on('data', (text) => {
      output.stdout += text;
      if (output.stdout.includes('caught up')) resolve(undefined);
    });
    exited.then(() => reject(new Error(output.stderr)));
  });
  return {
    output,
    url: /http:\/\/127\.0\.0\.1:\d+\//.exec(output.stdout)[0],
    async interrupt() {
      child.kill('SIGINT');
      return (await exited)[0];
    },
  };
}
