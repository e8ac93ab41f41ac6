#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { runProgram } from './program.js';

if (existsSync('.env')) process.loadEnvFile();
// A reader such as `head` may close the pipe before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
await runProgram(process.argv);
