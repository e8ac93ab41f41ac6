import fc from 'fast-check';
import { expect, it } from 'vitest';
import { approval } from '../../src/delivery/call-pipelines.js';
import { webhookRequest } from '../../src/delivery/webhook.js';
import { everythingIn } from '../store/contents.js';
import { newDatabase } from '../support/database.js';
import { ANALYST, CHANNEL, MODEL, OWNER, officeForTest, RISK, words } from '../support/office.js';

const MARKUP = [
  '<!channel>',
  '<@U0TEXT>',
  '<https://example.com|here>',
  '&lt;',
  '{{model}}',
  '$&',
  '"}',
  '\\',
  '`',
  '\n',
];
const awkward = fc
  .array(fc.oneof(fc.constantFrom(...MARKUP), fc.string({ unit: 'grapheme', maxLength: 5 })), { maxLength: 6 })
  .map((parts) => `a${parts.join('')}<!channel>z`);
const LIVE_MARKUP = /<!channel|<@U0TEXT|<https:\/\/example/;

/** What Slack reads as markup. A table's raw text and a label's plain text are shown as they are. */
function markupOf(shown) {
  const texts = shown.map(({ text }) => text);
  JSON.stringify(shown, (_, node) => {
    if (node?.type === 'mrkdwn') texts.push(node.text);
    return node;
  });
  return texts.join('\n');
}

it("keeps any reason as text in the webhook's body", () => {
  const url = 'http://127.0.0.1/retrain';
  const property = fc.property(fc.oneof(awkward, fc.string({ unit: 'binary' })), (reason) => {
    const review = { model: 'churn', number: 1, approvals: [{ by: RISK, reason }], evidence: { findings: [] } };
    const sent = (body) =>
      JSON.parse(webhookRequest({ url, headers: {}, body }, approval(review, 'key'), new Date(0), '').body);
    expect(sent(undefined)).toMatchObject({ model: 'churn', reason });
    expect(sent({ conf: ['{{model}}: {{reason}}'] })).toEqual({ conf: [`churn: ${reason}`] });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('keeps category values, reasons and command text as text in Slack', async () => {
  const office = await officeForTest();
  const { workspace } = office.slack;
  const values = fc.sample(awkward, { seed: 1, numRuns: 4 });
  await office.warehouse.run(
    `update scores set plan = ($1::text[])[case when d < 28 then i % 3 + 1 when i < 300 then 1 else 4 end],
       region = ($1::text[])[i / 7 % 2 + 1]`,
    [values],
  );
  await office.bot.wake();
  await office.ask('psi churn plan by region');
  await office.click(OWNER, await office.ask('psi churn plan'), 'Share to channel');

  const property = fc.asyncProperty(
    awkward,
    fc.constantFrom('', 'why churn ', 'psi churn ', 'status '),
    async (text, start) => {
      await office.ask(start + text, ANALYST);
      await office.fill(RISK, office.last('review'), 'Reject', { reason: text });
      expect((await office.audit('review.rejected')).at(-1).reason).toBe(text);
      await office.ask('review churn');
      await office.submit(OWNER, { reason: text });
      expect(markupOf([...workspace.messages, ...workspace.ephemerals])).not.toMatch(LIVE_MARKUP);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });

  await office.fill(OWNER, office.last('incident'), 'Snooze', { reason: values[0] });
  await office.fill(OWNER, office.last('incident'), 'Expected', { reason: values[1] });
  expect(markupOf(workspace.messages)).not.toMatch(LIVE_MARKUP);
  expect(words(office.replies(office.last('incident'))[0])).toContain('&lt;!channel&gt;');
  expect(office.slack.calls.filter(({ error }) => error)).toEqual([]);
});

it("keeps a password that an error repeats, and a sensitive feature's values, out of logs, Slack and the store", async () => {
  const [warehouse, database] = await Promise.all([newDatabase(), newDatabase()]);
  const predictions = {
    ...MODEL.predictions,
    table: undefined,
    sql: "select * from scores where current_setting(note) = ''",
  };
  const office = await officeForTest({
    databases: [{ ...warehouse, url: warehouse.url.replace('@', ':warehouse-password@') }, database],
    models: { failing: { predictions }, churn: { features: { plan: { type: 'categorical', sensitive: true } } } },
  });
  await warehouse.run(`alter table scores add note text default 'warehouse-password';
    update scores set plan = 'diagnosis ' || case when d < 28 then i % 3 when i < 300 then 0 else 4 end`);
  for (const minutes of [0, 2, 6]) await office.pass(minutes);
  for (const text of ['status failing', 'psi failing', 'psi churn plan']) await office.ask(text);

  expect(office.posts('incident', CHANNEL).map(words).join()).toMatch(/^(?=.*\[secret\])(?=.*`plan`)/);
  const written = JSON.stringify([office.logs, office.slack.calls]) + (await everythingIn(office.store));
  expect(written.match(/warehouse-password|diagnosis \d/g)).toBeNull();
});
