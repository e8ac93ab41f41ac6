import { expect, it } from 'vitest';
import { buttons, day, MODEL, OWNER, officeForTest, RISK, words } from '../support/office.js';

const ACCEPT = { reason: 'The customer base has aged.', from: day(30), to: day(44) };
const chosenBy = async (office, actor) =>
  (await office.audit('reference.chosen')).filter((entry) => entry.actor === actor);

/** Days 30 to 44 have shifted, and labels are mature up to day 37. */
async function shiftedOffice() {
  const office = await officeForTest();
  await office.alter('tenure = tenure + 15', 30);
  await office.jumpTo(45);
  return office;
}

it('lets an approver, and nobody else, accept a shift that someone has marked as expected', async () => {
  const office = await shiftedOffice();
  const thread = office.last('incident');
  await office.fill(OWNER, thread, 'Expected', { reason: 'A new market.' });
  expect(buttons(thread)).toEqual(['undo', 'reference']);
  await office.click(OWNER, thread, 'New reference');
  expect(office.notice(OWNER)).toContain(`Only <@${RISK}>`);

  await office.click(RISK, thread, 'New reference');
  expect(words(office.form(RISK))).toMatch(/That resets.*Drift.*good performance.*The open review/);
  await office.submit(RISK, ACCEPT);
  expect((await office.slack.repeatEnvelope()).errors).toEqual({ from: 'That period is the reference already.' });
  expect(await chosenBy(office, RISK)).toHaveLength(1);
  expect(words(thread)).toMatch(/resolved.*the reference.*<@U0RISK> asked for a new reference.*<@U0OWNER> marked it/);
});

it('refuses an unfit period under its field, and changes nothing', async () => {
  const office = await shiftedOffice();
  await office.click(RISK, office.last('incident'), 'New reference');
  const entries = (await office.audit()).length;
  for (const [from, to, errors] of [
    [44, 30, { to: 'The last day is before the first.' }],
    [30, 45, { to: expect.stringContaining('End the period on 18 Feb') }],
    [30, 35, { from: 'A reference needs at least 7 days.' }],
    [32, 44, { from: expect.stringMatching(/mature labels, and those end on 11 Feb.*come back on 20 Feb/) }],
  ])
    expect((await office.submit(RISK, { ...ACCEPT, from: day(from), to: day(to) })).errors).toEqual(errors);
  expect(await office.audit()).toHaveLength(entries);

  await office.alter('charges = null', 45);
  await office.jumpTo(46);
  expect((await office.submit(RISK, ACCEPT)).errors.reason).toContain('broken data cannot become the reference');
});

it('builds the reference after a restart, if the bot stopped before it could', async () => {
  const office = await shiftedOffice();
  // Stands for an instance that took the model and then died.
  await office.store.query("insert into leases values ('model churn', 'gone', now() + interval '1 hour')");
  await office.fill(RISK, office.last('incident'), 'New reference', ACCEPT);
  expect(await chosenBy(office, RISK)).toEqual([]);

  await office.store.query('delete from leases');
  await office.restart();
  await office.pass(120);
  expect(await chosenBy(office, RISK)).toMatchObject([
    { reason: ACCEPT.reason, detail: { number: 2, rows: 15 * 400, span: { from: day(30), to: day(44) } } },
  ]);
  expect(office.posts('reference')).toHaveLength(1);
});

it('says once in the thread what only the warehouse could show, and quietens nothing', async () => {
  const office = await shiftedOffice();
  const thread = office.last('incident');
  await office.fill(RISK, thread, 'New reference', { ...ACCEPT, from: day(-20), to: day(-1) });
  await office.pass(120);
  expect(office.replies(thread).filter((reply) => words(reply).includes('fewer than'))).toHaveLength(1);
  expect([await chosenBy(office, RISK), buttons(thread)]).toEqual([[], ['snooze', 'expected', 'reference']]);
});

it.each([[['v1']], [['v2']], [['v1', 'v2']]])(
  'renews the reference of the breaching versions %j only',
  async (shifted) => {
    const office = await officeForTest({
      models: { churn: { predictions: { ...MODEL.predictions, version: 'release' } } },
    });
    await office.warehouse.run("alter table scores add release text; update scores set release = 'v' || 1 + i / 3 % 2");
    for (const version of shifted) await office.alter(`tenure = tenure + 15 * (release = '${version}')::int`, 30);
    await office.jumpTo(45);
    await office.fill(RISK, office.last('incident'), 'New reference', ACCEPT);
    expect((await chosenBy(office, RISK)).map(({ detail }) => detail.version).sort()).toEqual(shifted);
  },
);
