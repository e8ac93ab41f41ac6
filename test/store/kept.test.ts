import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { describe, expect, it } from 'vitest';
import { driftReport } from '../../src/reports/drift-report.js';
import { verifyAudit } from '../../src/store/audit-log.js';
import { openEmbeddedStore } from '../../src/store/embedded-store.js';
import { referenceChoices } from '../../src/store/references.js';
import { newDatabase } from '../support/database.js';
import { day, officeForTest, RISK, words } from '../support/office.js';
import { scratchFolder } from '../support/stage.js';
import { MODELS, shiftPlans } from './kept/open-story.js';

// Two stores of each version, written by `npm run keep-store`. Those of released versions are never rewritten.
const KEPT = readdirSync('test/store/kept').filter((file) => file.endsWith('.sql.gz'));
const [OPEN, DECIDED] = [true, false].map((open) => KEPT.filter((file) => file.includes('-open') === open));
const dumpOf = (file) => gunzipSync(readFileSync(`test/store/kept/${file}`)).toString();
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
    'select m.key, m.channel, m.ts, p.ts as parent, m.content from outbox m left join outbox p on p.key = m.parent order by m.id',
  );
  for (const { key, channel, ts, parent, content } of posted)
    slack.workspace.messages.push({
      channel,
      ts,
      thread_ts: parent ?? undefined,
      metadata: { event_payload: { key } },
      ...content,
    });
  return posted.map(({ ts }) => ts);
}

it.each(DECIDED)('opens %s, answers from it alone, and carries on without repeating itself', async (file) => {
  const databases = await Promise.all([newDatabase(), newDatabase()]);
  await databases[1].run(dumpOf(file));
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

async function onPostgres(file) {
  const databases = await Promise.all([newDatabase(), newDatabase()]);
  await databases[1].run(dumpOf(file));
  return { databases };
}

async function embedded(file) {
  const folder = scratchFolder();
  const database = await PGlite.create({ dataDir: path.join(folder, 'store') });
  await database.exec(dumpOf(file));
  await database.close();
  return { openItsStore: () => openEmbeddedStore(folder) };
}

describe.each(OPEN)('%s, beside a warehouse that has since purged its references', (file) => {
  const withoutCharges = { ...MODELS, churn: { features: { tenure: 'numeric', plan: 'categorical' } } };

  it.each([
    ['on PostgreSQL', onPostgres, MODELS],
    ['embedded', embedded, MODELS],
    ['with a feature removed at the same time', onPostgres, withoutCharges],
  ])('opens whole %s', async (_, place, models) => {
    const office = await officeForTest({ ...(await place(file)), models });
    const { store, bot, slack } = office;
    await shiftPlans(office);
    await office.warehouse.run('delete from scores where d < 31; delete from releases where d < 31');
    const posted = await restoreSlack(office);
    const [entries, threads] = [await office.audit(), [...office.posts('incident'), ...office.posts('review')]];
    expect(threads).toHaveLength(4);

    const term = (before, after) => ((after - before) / 400) * Math.log(after / before);
    const shifted = expect.closeTo(term(134, 240) + 2 * term(133, 80), 9);
    const psiOfPlan = async (model, warehouses) => {
      const asked = { now: office.now(), feature: 'plan', recheck: warehouses !== NO_WAREHOUSE };
      const { drifts } = await driftReport({ store, warehouses }, model, { from: day(28), to: day(30) }, asked);
      return drifts.map(({ psi }) => [psi.version, psi.rows, psi.value]);
    };
    const [churn, fraud] = bot.config.models;
    for (const warehouses of [NO_WAREHOUSE, bot.sources.warehouses]) {
      expect(await psiOfPlan(churn, warehouses)).toEqual([[undefined, 1200, shifted]]);
      expect(await psiOfPlan(fraud, warehouses)).toEqual([
        ['v2', 1200, shifted],
        ['v1', 1200, expect.closeTo(0, 9)],
      ]);
    }

    await bot.wake();
    await office.jumpTo(36);
    const news = slack.workspace.messages.filter(({ ts }) => !posted.includes(ts));
    expect(
      news.filter(({ metadata }) => /^(incident|review|reference)(?!.*reminder)/.test(metadata.event_payload.key)),
    ).toEqual([]);
    for (const card of office.posts('incident')) expect(words(card)).toMatch(/^(?!.*resolved).*`plan`/);
    expect((await office.audit()).slice(entries.length).filter(({ kind }) => /^run\.(?!done)/.test(kind))).toEqual([]);
    const rowsOfReferences = async ({ name }) => (await referenceChoices(store, name)).map(({ rows }) => rows);
    expect([await rowsOfReferences(churn), await rowsOfReferences(fraud)]).toEqual([[11_200], [5600, 5600]]);

    for (const review of office.posts('review'))
      await office.fill(RISK, review, 'Approve', { reason: 'The shift is real.' });
    expect(office.pipeline.calls).toHaveLength(2);
    expect((await office.audit()).slice(0, entries.length)).toEqual(entries);
    expect(await verifyAudit(store)).toMatchObject({ intact: true });
  });
});
