import { expect, it } from 'vitest';
import { runGate } from '../../src/reports/gate.js';
import { revisionsOf } from '../store/contents.js';
import { buttons, day, driftingOffice, officeForTest, RISK, words } from '../support/office.js';

/** Runs the gate as a pipeline would, then lets the bot wake within the same hour. Says whether it blocked. */
async function gate(office, number) {
  const { sources, config } = office.bot;
  const results = await runGate(sources, config.models[0], day(number), { now: office.now() });
  await office.pass(0.1);
  return results.some(({ blocks }) => blocks);
}

const looks = async ({ store }) => (await store.query("select state->'runs' as runs from model_states"))[0].runs;
const verdictsOf = ({ store }, number) => revisionsOf(store, 'churn', day(number));
const REPAIR = 'charges = 20 + i * 13 % 80';

it("reports today's blocked batch at once, and not again when the day is complete", async () => {
  const office = await officeForTest();
  await office.bot.wake();
  expect(await gate(office, 35)).toBe(false);
  expect(await looks(office)).toBe(1);

  await office.alter('charges = null', 35, 35);
  expect(await gate(office, 35)).toBe(true);
  expect(words(office.last('incident'))).toMatch(/batch blocked.*`charges`.*9 Feb/);
  expect(await verdictsOf(office, 35)).toEqual([]);
  await office.pass(1);
  expect(await looks(office)).toBe(2);

  await gate(office, 35);
  await office.jumpTo(36);
  expect(office.posts().map(({ text }) => text.split(/[ :]/)[0])).toEqual(['Model', 'churn']);
  expect(await office.audit('signal')).toHaveLength(1);
  expect(await verdictsOf(office, 35)).toMatchObject([{ blocked: true }]);

  await office.alter('tenure = null', 36, 36);
  await gate(office, 36);
  await office.jumpTo(42);
  expect((await office.audit('signal.breached')).map(({ detail }) => detail.result.subject)).toEqual([
    'charges',
    'tenure',
  ]);
});

it.each([
  ['the gate passes', (office) => gate(office, 35)],
  ['the schedule next runs', (office) => office.pass(60)],
])("holds up approval until today's batch is repaired and %s", async (_, notice) => {
  const office = await driftingOffice();
  await office.alter('charges = charges * 100', 35, 35);
  await gate(office, 35);
  await office.pass(60);
  expect(buttons(office.last('review'))).toEqual(['reject']);
  await office.alter(REPAIR, 35, 35);
  await notice(office);
  expect(buttons(office.last('review'))).toEqual(['approve', 'reject']);
  expect(words(office.replies(office.last('incident')).at(-1))).toContain('The block is lifted');
  expect(await office.store.query('select from blocked_batches')).toEqual([]);
});

it('reports an old blocked batch once, and revises its result', async () => {
  const office = await officeForTest();
  await office.jumpTo(50);
  for (const number of [40, 20]) {
    await office.alter('charges = null', number, number);
    await gate(office, number);
    await gate(office, number);
  }
  await office.pass(60);
  expect(office.posts('gate').map(({ text }) => /batch of (\d+ \w+)/.exec(text)[1])).toEqual(['14 Feb', '25 Jan']);
  expect(office.posts('incident')).toEqual([]);
  expect(await verdictsOf(office, 40)).toMatchObject([{ blocked: false }, { blocked: true }]);

  for (const number of [49, 44]) {
    await office.alter('charges = null', number, number);
    await gate(office, number);
  }
  expect([office.posts('incident').length, office.posts('gate').length]).toEqual([1, 2]);
  expect(office.last('incident').text).toContain('batch blocked');
  const told = office.replies(office.last('incident')).filter(({ text }) => text.includes('the gate blocked'));
  expect(told.map(({ text }) => text)).toEqual([expect.stringContaining('18 Feb')]);
});

it('refuses an approval from the moment that the gate blocks, before the bot has looked', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('review'), 'Approve');
  await office.alter('charges = null', 35, 35);
  await runGate(office.bot.sources, office.bot.config.models[0], day(35), { now: office.now() });
  const { errors } = await office.submit(RISK, { reason: 'The shift is real.' });
  expect(office.pipeline.calls).toEqual([]);
  expect(errors.reason).toContain('is broken');
});
