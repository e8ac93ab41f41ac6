import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/site.js';
import { scratchFolder } from '../warehouse/tables.js';

const folder = scratchFolder();

test('.env is read as Windows saves it, gives way to the environment, and may be a folder', async () => {
  const file = path.join(folder, '.env');
  const complaint = async (env = {}) => (await runCli(['sandbox'], folder, env)).stderr;
  fs.writeFileSync(file, '\uFEFFDRIFTWATCH_CONFIG=saved.yaml\r\n');
  expect(await complaint()).toMatch(/^There is no file saved.yaml\./);
  expect(await complaint({ DRIFTWATCH_CONFIG: 'set.yaml' })).toMatch(/^There is no file set.yaml\./);
  fs.rmSync(file);
  fs.mkdirSync(file);
  expect(await complaint()).toMatch(/^There is no file driftwatch.yaml\./);
});
