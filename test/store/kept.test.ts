import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { driftReport } from '../../src/monitor/drift-report.js';
import { verifyAudit } from '../../src/store/audit-log.js';
import { newDatabase } from '../support/database.js';
import { day, officeForTest, words } from '../support/office.js';

// One store of each version, written by `npm run keep-store`. Those of released versions are never rewritten.
const KEPT = readdirSync('test/store/kept').filter((file) => file.endsWith('.sql.gz'));
const NO_WAREHOUSE = { engineFor: () => expect.unreachable('The warehouse was asked.') };

it.each(KEPT)('opens %s, answers from it alone, and carries on without repeating itself', async (file) => {
  const databases = await Promise.all([newDatabase(), newDatabase()]);
  await databases[1].run(gunzipSync(readFileSync(`test/store/kept/${file}`)).toString());
  const office = await officeForTest({ databases });
  const { store, bot } = office;
  expect(await verifyAudit(store)).toMatchObject({ intact: true });
  expect(await office.audit('review.approved')).toMatchObject([{ reason: 'The shift is real.' }]);

  const [week, asked] = [
    { from: day(28), to: day(34) },
    { now: office.now(), feature: 'plan' },
  ];
  const [{ psi }] = await driftReport({ store, warehouses: NO_WAREHOUSE }, bot.config.models[0], week, asked);
  const term = (before, after) => ((after - before) / 400) * Math.log(after / before);
  expect(psi.value).toBeCloseTo(term(134, 240) + 2 * term(133, 80), 9);

  await bot.wake();
  expect([office.posts(), office.pipeline.calls]).toEqual([[], []]);
  expect(words(await office.ask('status'))).toContain('breaching · Drift (PSI) in `plan`');
});
