import { expect, it } from 'vitest';
import { day, driftingOffice, MODEL, officeForTest, RISK, words } from '../support/office.js';

const ACCEPT = { reason: 'The customer base has aged.', accept: ['yes'], from: day(32), to: day(34) };
const chosenBy = async (office, actor) =>
  (await office.audit('reference.chosen')).filter((entry) => entry.actor === actor);

it('builds the reference after a restart, if the bot stopped before it could', async () => {
  const office = await driftingOffice();
  // Stands for an instance that took the model and then died.
  await office.store.query("insert into leases values ('model churn', 'gone', now() + interval '1 hour')");
  await office.fill(RISK, office.last('incident'), 'Expected', ACCEPT);
  expect(await chosenBy(office, RISK)).toEqual([]);

  await office.store.query('delete from leases');
  await office.restart();
  await office.pass(120);
  expect(await chosenBy(office, RISK)).toMatchObject([
    { reason: ACCEPT.reason, detail: { number: 2, rows: 3 * 400, span: { from: day(32), to: day(34) } } },
  ]);
  expect(office.posts('reference')).toHaveLength(1);
});

it('says once in the thread why a period cannot be the reference', async () => {
  const office = await driftingOffice();
  const thread = office.last('incident');
  await office.fill(RISK, thread, 'Expected', { ...ACCEPT, to: day(40) });
  await office.pass(120);
  expect(office.replies(thread).filter((reply) => words(reply).includes('not complete yet'))).toHaveLength(1);
  expect(await chosenBy(office, RISK)).toEqual([]);
});

it.each([[['v1']], [['v2']], [['v1', 'v2']]])(
  'renews the reference of the breaching versions %j only',
  async (shifted) => {
    const office = await officeForTest({
      models: { churn: { predictions: { ...MODEL.predictions, version: 'release' } } },
    });
    await office.warehouse.run("alter table scores add release text; update scores set release = 'v' || 1 + i / 3 % 2");
    for (const version of shifted) await office.alter(`tenure = tenure + 15 * (release = '${version}')::int`, 32);
    await office.bot.wake();
    await office.fill(RISK, office.last('incident'), 'Expected', ACCEPT);
    expect((await chosenBy(office, RISK)).map(({ detail }) => detail.version).sort()).toEqual(shifted);
  },
);
