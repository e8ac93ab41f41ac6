import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { driftReport } from '../../src/reports/drift-report.js';
import { verifyAudit } from '../../src/store/audit-log.js';
import { newDatabase } from '../support/database.js';
import { day, officeForTest, words } from '../support/office.js';
import { scratchFolder } from '../support/stage.js';

// One store of each version, written by `npm run keep-store`. Those of released versions are never rewritten.
const KEPT = readdirSync('test/store/kept').filter((file) => file.endsWith('.sql.gz'));
const NO_WAREHOUSE = { engineFor: () => expect.unreachable('The warehouse was asked.') };

/** A later version words things differently, so it edits the cards that are open. */
function laterWording() {
  const folder = scratchFolder();
  writeFileSync(path.join(folder, 'kind.hbs'), '{{#*inline "input_drift"}}put another way{{/inline}}');
  return folder;
}

/** Slack outlives an upgrade, and still has what the store says was posted. */
async function restoreSlack({ store, slack }) {
  const posted = await store.query(
    'select m.channel, m.ts, p.ts as parent, m.content from outbox m left join outbox p on p.key = m.parent order by m.id',
  );
  for (const { channel, ts, parent, content } of posted)
    slack.workspace.messages.push({ channel, ts, thread_ts: parent ?? undefined, ...content });
  return posted.map(({ ts }) => ts);
}

it.each(KEPT)('opens %s, answers from it alone, and carries on without repeating itself', async (file) => {
  const databases = await Promise.all([newDatabase(), newDatabase()]);
  await databases[1].run(gunzipSync(readFileSync(`test/store/kept/${file}`)).toString());
  const office = await officeForTest({ databases, env: { DRIFTWATCH_TEMPLATES: laterWording() } });
  const { store, bot, slack } = office;
  const posted = await restoreSlack(office);
  expect(await verifyAudit(store)).toMatchObject({ intact: true });
  expect(await office.audit('review.approved')).toMatchObject([{ reason: 'The shift is real.' }]);

  const [week, asked] = [
    { from: day(28), to: day(34) },
    { now: office.now(), feature: 'plan' },
  ];
  const {
    drifts: [{ psi }],
  } = await driftReport({ store, warehouses: NO_WAREHOUSE }, bot.config.models[0], week, asked);
  const term = (before, after) => ((after - before) / 400) * Math.log(after / before);
  expect(psi.value).toBeCloseTo(term(134, 240) + 2 * term(133, 80), 9);

  await office.alter("plan = case when i < 240 then 'basic' when i < 320 then 'plus' else 'pro' end", 28);
  await bot.wake();
  expect([slack.workspace.messages.map(({ ts }) => ts), office.pipeline.calls]).toEqual([posted, []]);
  expect(words(office.posts()[0])).toContain('put another way');
  expect(words(await office.ask('status'))).toContain('`plan`');
});
