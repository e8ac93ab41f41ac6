import { expect, it, onTestFinished } from 'vitest';
import { buttons, day, driftingOffice, officeForTest, RISK, startEndpoint, words } from '../support/office.js';

const health = async (office) => (await fetch(`${office.bot.url}/health`)).status;

it('goes on monitoring after one wake-up a month ahead, and undoes what that did', async () => {
  const office = await driftingOffice({ env: { PORT: '0' } });
  await office.warehouse.run(
    'create table later as select * from scores where d > 34; delete from scores where d > 34',
  );
  office.slack.faults.queue('chat.postMessage', { kind: 'rate-limit', retryAfter: 60 });
  await office.jumpTo(65);
  expect(buttons(office.last('review'))).toEqual([]);
  office.setDay(35);
  expect(await health(office)).toBe(503);

  await office.pass(5);
  expect(await health(office)).toBe(200);
  expect(words(await office.ask('status'))).not.toContain('blocked');
  await office.fill(RISK, office.last('review'), 'Approve', { reason: 'The shift is real.' });
  expect(office.pipeline.calls).toHaveLength(1);

  await office.warehouse.run('insert into scores select * from later');
  await office.alter('charges = null', 42);
  await office.liveTo(43, 7);
  expect(buttons(office.incident('`charges`'))).toContain('acknowledge');
  expect(office.posts('digest').at(-1).metadata.event_payload.key).toContain(day(42));
});

it('is unhealthy, and undoes nothing, while its clock is before all history', async () => {
  const office = await driftingOffice({ env: { PORT: '0' } });
  const said = office.slack.workspace.messages.length;
  await office.jumpTo(-9000);
  expect(await health(office)).toBe(503);
  await office.jumpTo(35);
  expect([await health(office), office.slack.workspace.messages.length]).toEqual([200, said]);
});

it('is unhealthy from the first run that the store cannot record', async () => {
  const heart = await startEndpoint();
  onTestFinished(heart.close);
  const office = await officeForTest({ env: { PORT: '0', HEARTBEAT_URL: heart.url } });
  await office.bot.wake();
  await office.store.query(`create function refuse() returns trigger language plpgsql
    as $$ begin raise disk_full; end $$`);
  await office.store.query('create trigger full_disk before insert on model_states execute function refuse()');
  await office.pass(60);
  expect([await health(office), heart.calls.length]).toEqual([503, 1]);
  await office.store.query('drop trigger full_disk on model_states');
  await office.pass(1);
  expect([await health(office), heart.calls.length]).toEqual([200, 2]);
});
