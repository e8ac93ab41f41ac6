import { expect, test } from 'vitest';
import { day, officeForTest, words } from '../support/office.js';

test('a feature that is set to NULL on the last judged days opens an incident at the next wake-up', async () => {
  const office = await officeForTest();
  await office.bot.wake();
  await office.alter('tenure = null', 32, 34);
  await office.pass(60);
  expect(words(office.last('incident'))).toContain('`tenure`');
});

test('/drift psi says what it has not rechecked, and rechecks it when asked', async () => {
  const office = await officeForTest();
  await office.bot.wake();
  await office.alter('tenure = tenure + 500', 28, 30);
  const question = `psi churn tenure ${day(28)}..${day(30)}`;
  expect(words(await office.ask(question))).toContain('Stored counts for 3 days were not rechecked');
  expect(words(await office.ask(`${question} recheck`))).toMatch(/PSI of \*12\.\d+\*(?!.*rechecked)/);
});

test.each(['America/Los_Angeles', 'Pacific/Pago_Pago', 'Asia/Tokyo'])(
  'a change of time zone to %s opens nothing',
  async (timezone) => {
    const top = { timezone: 'UTC' };
    const office = await officeForTest({ top });
    await office.warehouse.run(
      "update scores set scored_at = scored_at + (i * 11 % 400 - 200) * interval '216 seconds'",
    );
    // The reference starts on day 0 in every zone.
    await office.warehouse.run(
      "insert into scores select -1, i, scored_at - interval '24 hours', score, churned, tenure, charges, plan, region from scores where d = 0",
    );
    await office.jumpTo(44);
    await office.pass(22 * 60);
    top.timezone = timezone;
    await office.restart();
    await office.jumpTo(47);
    expect([office.posts('incident'), await office.audit('run.failed')]).toEqual([[], []]);
    expect(await office.audit('reference.chosen')).toHaveLength(2);
  },
);
