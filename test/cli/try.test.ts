import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, startStage } from '../support/stage.js';
import { duckDb } from '../warehouse/tables.js';

test('try goes from a file to a backtest and the sandbox, and saves nothing', async () => {
  const home = scratchFolder();
  // Of 100 rows a day, the 40 with the highest scores leave. Tenure is lost on the last day.
  await duckDb(`copy (select date '2026-01-05' + (range // 100)::int as day, (range % 100 + 0.5) / 100 as score,
      if(range < 1300, range % 7, null) as tenure, if(range % 100 < 60, 'stayed', 'left') as outcome
    from range(1400)) to '${path.join(home, 'churn.csv')}'`);
  const stage = await startStage(['try', 'churn.csv'], home);
  expect((await fetch(stage.url)).status).toBe(200);
  expect(stage.output.stdout).toContain('"left" is taken to mean yes');
  expect(stage.output.stdout).toMatch(/^2026-01-12 +700 +0\.5 .* 1\.000/m);
  expect(stage.output.stdout).toMatch(/^2026-01-18 +null_rate tenure/m);
  expect(await stage.interrupt()).toBe(0);
  expect(fs.readdirSync(home)).toEqual(['churn.csv']);
});
