import { expect, it } from 'vitest';
import { day, driftingOffice, MODEL, officeForTest, words } from '../support/office.js';

const notices = (office) =>
  office.slack.workspace.messages.filter(({ metadata }) => !metadata?.event_payload.key.startsWith('digest'));

it('judges late rows again without a word, while an incident is open', async () => {
  const office = await driftingOffice();
  await office.click('U0OWNER', office.last('incident'), 'Acknowledge');
  await office.liveTo(41, 7);
  const before = notices(office).length;
  for (const today of [42, 43, 44]) {
    await office.warehouse.run(`insert into scores select * from scores where d = ${today - 2} and i = 7`);
    await office.jumpTo(today);
  }
  expect(await office.audit('run.revised')).toHaveLength(3);
  expect(notices(office)).toHaveLength(before);
});

/** Labels come from a view of those that have arrived, and are not yet purged, by the day in the table `clock`. */
async function officeWithLabelFeed(present) {
  const labels = { table: 'outcomes', label: 'churned', delay: '7d' };
  const office = await officeForTest({
    models: { churn: { predictions: { ...MODEL.predictions, id: ['d', 'i'] }, labels } },
  });
  await office.warehouse.run(`create table clock as select 35 as today;
    create view outcomes as select d, i, churned from scores, clock where d < 28 or (${present})`);
  async function liveThrough(last) {
    for (let today = 35; today <= last; today++) {
      await office.warehouse.run(`update clock set today = ${today}`);
      await office.jumpTo(today);
    }
  }
  return { ...office, liveThrough };
}

it('keeps to one incident when late labels hover at the limit, and says how late they are', async () => {
  // Day d matures on day d + 8. Up to 28% of its labels come over the four days after that, and fewer every third day.
  const office = await officeWithLabelFeed(
    'today >= d + 8 + 4 - i * 11 % 100 / (case when d % 3 = 0 then 6 else 13 end)',
  );
  await office.liveThrough(56);
  expect(office.posts('incident')).toHaveLength(1);
  expect(words(office.last('incident'))).toContain('Labels are still arriving* up to 4 days');
});

it('keeps the labels that it has read when their table purges them', async () => {
  const office = await officeWithLabelFeed('d <> 32 and d >= today - 13');
  await office.liveThrough(51);
  expect(office.posts('incident').map(({ text }) => text)).toEqual([expect.stringContaining('resolved')]);
  expect(await office.audit('run.revised')).toEqual([]);
});

it('watches a version that has no reference of its own', async () => {
  const predictions = {
    ...MODEL.predictions,
    table: undefined,
    sql: "select *, case when d < 30 then 'v1' else 'v2' end as version from scores",
    version: 'version',
  };
  const office = await officeForTest({ models: { churn: { predictions } } });
  await office.alter('tenure = tenure + 15', 38);
  await office.jumpTo(42);
  expect(words(office.last('incident'))).toMatch(/`tenure` \(version v2/);
});

it("takes a few rows after a weekly batch for its tail, and shows a batch's figures until the next", async () => {
  const office = await officeForTest({
    models: { churn: { cadence: 'weekly', labels: { ...MODEL.labels, delay: '3d' } } },
  });
  await office.warehouse.run('delete from scores where d % 7 > 0 and not (d = 43 and i % 80 = 0) or d >= 56');
  await office.liveTo(57, 2);
  expect(office.posts('incident').map(({ text }) => text)).toEqual([expect.stringMatching(/No rows/)]);
  expect((await office.audit('signal.breached')).map(({ detail }) => detail.since)).toEqual([day(56)]);
  expect(words(await office.ask('status churn'))).toContain('Mean score: *0.5*');
});

it("calls a model one to watch whenever its owner's own quality limit is crossed", async () => {
  const thresholds = [
    { check: 'row_count', below: 390, why: 'Every customer is scored.', action: 'Ask the CRM team.' },
  ];
  const office = await officeForTest({ models: { churn: { thresholds } } });
  await office.warehouse.run('delete from scores where d >= 30 and i % 21 = 0');
  await office.bot.wake();
  expect(words(office.last('digest'))).toContain('to watch');
});
