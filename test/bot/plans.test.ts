import { expect, it } from 'vitest';
import { eachDay } from '../../src/days/days.js';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { auditCsv, auditHtml } from '../../src/messages/html/audit.js';
import { readBatch } from '../../src/reports/gate.js';
import { verifyAudit } from '../../src/store/audit-log.js';
import { noteGateRun } from '../../src/store/blocked-batches.js';
import {
  ANALYST,
  buttons,
  day,
  OTHER_CHANNEL,
  OWNER,
  officeForTest,
  RISK,
  RISK_TEAM,
  RISK2,
  words,
} from '../support/office.js';

const SALE = { name: 'Spring sale', first: day(38), last: day(40), reason: 'Prices are halved.' };

async function send(office, user, button, values, command = 'plan') {
  await office.click(user, await office.ask(command, user), button);
  return (await office.submit(user, values))?.errors;
}

/** A letter for each of days 37 to 41: event, holiday or neither. */
async function calendarOf({ bot, now }, name) {
  const model = bot.config.models.find((one) => one.name === name);
  const { calendar } = await loadTimeline(bot.sources, model, { from: day(34), to: day(34) }, { now: now() });
  return eachDay({ from: day(37), to: day(41) })
    .map((each) => calendar(each)?.kind[0] ?? '-')
    .join('');
}

it("plans for a channel's models or for one, on record, and removes what is left of a plan", async () => {
  const office = await officeForTest({
    models: { churn: {}, upsell: { review: { approvers: [RISK_TEAM] } }, fraud: { channel: OTHER_CHANNEL } },
    top: { holidays: ['GB-ENG'] },
  });
  const calendars = async () => [
    await calendarOf(office, 'churn'),
    await calendarOf(office, 'upsell'),
    await calendarOf(office, 'fraud'),
  ];
  const offer = await office.ask('snooze');
  expect(words(offer)).toMatch(/no open signal.*3 Apr 2026: \*Good Friday\*, a holiday for `churn`, `upsell`/);
  expect(buttons(offer)).toEqual(['plan']);

  expect(await send(office, OWNER, 'plan', SALE)).toBeUndefined();
  const closed = { name: '<!channel> shut', kind: 'holiday', models: 'upsell', first: day(40), reason: 'Moving.' };
  expect(await send(office, RISK2, 'plan', closed)).toBeUndefined();
  expect(await calendars()).toEqual(['-eee-', '-eeh-', '-----']);
  expect(office.posts('plan').map(words)).toEqual([
    expect.stringMatching(/<@U0OWNER> planned \*Spring sale\* for `churn`, `upsell`, 12 Feb 2026 to 14 Feb.*halved/),
    expect.stringMatching(/&lt;!channel&gt; shut.*No batch is due/),
  ]);
  expect(office.posts('plan', OTHER_CHANNEL)).toEqual([]);
  expect(words(await office.ask('plan churn'))).toMatch(/^(?!.*shut).*Spring sale/);

  office.setDay(39);
  const { sources, config } = office.bot;
  const batch = await readBatch(sources, config.models[0], day(39), { now: office.now() });
  expect(batch.calendar(day(39))).toEqual({ kind: 'event', name: 'Spring sale' });
  expect(await send(office, OWNER, 'unplan', { reason: 'Sold out.' })).toBeUndefined();
  expect(await calendars()).toEqual(['-e---', '-e-h-', '-----']);
  expect(await send(office, OWNER, 'unplan', { reason: 'Open.' })).toEqual({
    chosen: expect.stringMatching(/approver/),
  });
  await send(office, RISK2, 'unplan', { reason: 'Open.' });
  expect(await calendarOf(office, 'upsell')).toBe('-e---');

  const entries = (await office.audit('plan')).filter(({ model }) => model === 'churn');
  const record = {
    model: 'churn',
    exportedAt: office.now().toISOString(),
    check: await verifyAudit(office.store),
    entries,
  };
  expect(auditCsv(record)).toMatch(
    /Model owner.*Planned the event Spring sale: 12.*halved.*Removed the event Spring sale: 13.*Sold out/s,
  );
  expect(auditHtml(record)).toMatch(/id="plans".*Spring sale.*id="thresholds"/s);
});

it('refuses inside the form, and stores nothing', async () => {
  const office = await officeForTest();
  await office.bot.wake();
  await office.click(ANALYST, await office.ask('plan', ANALYST), 'plan');
  expect(office.notice(ANALYST)).toContain('Ask <@U0OWNER>, <@U0RISK>');
  await office.alter('tenure = null', 35, 35);
  await noteGateRun(office.store, 'churn', day(35), true);
  for (const [change, field, message] of [
    [{ first: day(34), last: day(34) }, 'first', /Start on 9 Feb 2026 or later/],
    [{ first: day(35) }, 'first', /gate has blocked/],
    [{ last: day(37) }, 'last', /before the first/],
    [{ last: day(38 + 45) }, 'last', /up to 45 days/],
    [{ kind: 'holiday' }, 'kind', /only an approver of churn/],
    [{ name: '\0' }, 'name', /Give it a name/],
  ]) {
    expect(await send(office, OWNER, 'plan', { ...SALE, ...change })).toEqual({
      [field]: expect.stringMatching(message),
    });
    await office.slack.cancel(OWNER);
  }
  expect([await office.audit('plan'), office.posts('plan')]).toEqual([[], []]);

  const longest = { ...SALE, first: day(35), last: day(35 + 44) };
  expect(await send(office, RISK, 'plan', longest)).toBeUndefined();
  expect(await send(office, RISK, 'plan', longest)).toEqual({ name: 'This is planned already.' });
  expect(await office.audit('plan')).toHaveLength(1);
});
