import { expect, it } from 'vitest';
import { buttons, officeForTest, words } from '../support/office.js';

/** Slack answers `error` to each post or edit that `isRefused`. */
async function refusing(error, isRefused) {
  const office = await officeForTest({ env: { PORT: '0' } });
  await office.alter('tenure = tenure + 15', 32);
  office.slack.faults.hook = (method, args) =>
    method.startsWith('chat.') && isRefused(JSON.stringify(args)) ? { kind: 'error', error } : undefined;
  return office;
}

async function passMinutes(office, minutes) {
  for (let minute = 0; minute < minutes; minute++) await office.pass(1);
}

const health = async (office) => (await fetch(`${office.bot.url}/health`)).status;

it.each(['invalid_attachments', 'attachment_payload_limit_exceeded', 'internal_error', 'a_code_of_the_future'])(
  'delivers everything once, with its buttons, when rich blocks always meet %s',
  async (error) => {
    const office = await refusing(error, (sent) => /data_visualization|expand/.test(sent));
    await passMinutes(office, 20);
    expect(buttons(office.last('incident'))).toContain('acknowledge');
    expect(buttons(office.last('review'))).toContain('approve');
    expect(words(office.replies(office.last('incident'))[0])).toContain('tenure');
    expect([office.slack.workspace.messages.length, await health(office)]).toEqual([5, 200]);
    expect(await office.audit('delivery')).toEqual([]);
  },
);

it('lets later messages past one that fails in every form, and gives it up on record after a day', async () => {
  const office = await refusing('internal_error', (sent) => /incident\/\w+\/churn\/1\\?"/.test(sent));
  await passMinutes(office, 6);
  expect([office.posts('incident').length, office.posts('review').length]).toEqual([0, 1]);
  await office.pass(20);
  expect(await health(office)).toBe(503);
  await office.pass(24 * 60);
  expect(await office.audit('delivery.abandoned')).toHaveLength(1);
});

it('gives nothing up, and leaves nothing plain, when it was Slack that kept failing', async () => {
  const calm = await refusing('internal_error', () => false);
  await calm.bot.wake();
  const office = await refusing('internal_error', () => true);
  await passMinutes(office, 8);
  for (let day = 0; day < 2; day++) await office.pass(13 * 60);
  office.slack.faults.clear();
  await office.pass(6);
  expect(await office.audit('delivery')).toEqual([]);
  const shape = (one) => one.slack.workspace.messages.slice(0, 2).map(({ blocks }) => blocks.map(({ type }) => type));
  expect(shape(office)).toEqual(shape(calm));
});
