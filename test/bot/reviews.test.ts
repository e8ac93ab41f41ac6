import { createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import {
  ANALYST,
  buttons,
  driftingOffice,
  OWNER,
  officeForTest,
  PSI_LIMIT,
  RISK,
  RISK_TEAM,
  RISK2,
  words,
} from '../support/office.js';

const reason = 'The shift is real.';
const withReview = (review, rest = {}) => ({ models: { churn: { review } }, ...rest });
const keys = ({ pipeline }) => pipeline.calls.map(({ headers }) => headers['idempotency-key']);

it('takes two different people of a user group when two approvals are asked for', async () => {
  const office = await driftingOffice(withReview({ approvers: [RISK_TEAM], approvals: 2 }));
  await office.click(OWNER, office.last('review'), 'Approve');
  expect(office.notice(OWNER)).toContain(`Only <!subteam^${RISK_TEAM}>`);
  await office.fill(RISK, office.last('review'), 'Approve', { reason });
  expect((await office.slack.repeatEnvelope()).errors.reason).toContain('You have approved already');
  expect(words(await office.openHome(RISK))).toContain('No review needs your decision');
  expect(words(await office.openHome(RISK2))).toContain('Retrain churn?');
  expect(office.pipeline.calls).toHaveLength(0);
  await office.fill(RISK2, office.last('review'), 'Approve', { reason });
  expect(office.pipeline.calls).toHaveLength(1);
  expect(buttons(office.last('review'))).toEqual([]);
});

it('checks the approver again at the submission', async () => {
  const office = await driftingOffice(withReview({ approvers: [RISK_TEAM] }));
  await office.click(RISK2, office.last('review'), 'Approve');
  office.slack.workspace.userGroups[0].members.pop();
  await office.submit(RISK2, { reason });
  expect(office.pipeline.calls).toHaveLength(0);
  expect(buttons(office.last('review'))).toEqual(['approve', 'reject']);
});

it('does not let whoever asked for a review approve it', async () => {
  const office = await officeForTest(withReview({ approvers: [RISK, RISK2] }));
  await office.bot.wake();
  await office.ask('review churn', RISK);
  await office.submit(RISK, { reason: 'Prices change next week.' });
  expect(words(await office.ask('review churn', ANALYST))).toContain('already has');
  await office.click(RISK, office.last('review'), 'Approve');
  expect(office.notice(RISK)).toContain('someone else must approve');
  await office.fill(RISK2, office.last('review'), 'Approve', { reason });
  expect(office.pipeline.calls).toHaveLength(1);
});

it('refuses a form opened on evidence that has since changed', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('review'), 'Approve');
  await office.alter('charges = charges + 25', 35);
  await office.liveTo(36);
  expect((await office.submit(RISK, { reason })).errors.reason).toContain('The evidence has changed');
  expect(office.pipeline.calls).toHaveLength(0);
  expect(office.posts('review').map(words)).toEqual([expect.stringContaining('`charges`')]);
});

it('expires, approves nothing and stays closed', async () => {
  const office = await driftingOffice(withReview({ expires_after: '2d' }));
  await office.click(RISK, office.last('review'), 'Approve');
  office.setDay(38);
  await office.submit(RISK, { reason });
  await office.liveTo(41);
  expect(office.posts('review').map(words)).toEqual([expect.stringContaining('Expired')]);
  expect(office.pipeline.calls).toHaveLength(0);
});

it('does not reopen a rejected review because its threshold was reworded', async () => {
  const office = await driftingOffice();
  await office.fill(RISK, office.last('review'), 'Reject', { reason: 'A campaign.' });
  await office.liveTo(37);
  await office.restart({ churn: { thresholds: [{ ...PSI_LIMIT, why: 'Put better.' }] } });
  await office.liveTo(39);
  expect(words(office.last('incident'))).toContain('Put better.');
  expect(office.posts('review').map(words)).toEqual([expect.stringContaining('Rejected')]);
});

it('lets only an approver lift a block by marking it as expected', async () => {
  const office = await driftingOffice();
  await office.alter('charges = null', 35);
  await office.liveTo(36);
  await office.click(OWNER, office.last('incident'), 'Expected');
  expect(office.notice(OWNER)).toContain('can mark broken data');
  await office.fill(OWNER, office.last('incident'), 'Snooze', { reason });
  expect(buttons(office.last('review'))).toEqual(['reject']);
  await office.fill(RISK, office.last('incident'), 'Expected', { reason: 'The column was retired.' });
  expect(buttons(office.last('review'))).toEqual(['approve', 'reject']);
});

it('takes an approver to mark broken data as expected while it is easing, since it may come back', async () => {
  const office = await driftingOffice();
  await office.alter('charges = case when d = 36 then charges end', 35);
  await office.liveTo(37);
  await office.click(OWNER, office.last('incident'), 'Expected');
  expect(office.notice(OWNER)).toContain('can mark broken data');
});

it('blocks a batch although a milder breach of the same signal was marked as expected', async () => {
  const strict = { check: 'null_rate', above: 0.01, why: 'Charges are always known.', action: 'Ask billing.' };
  const office = await driftingOffice({ models: { churn: { thresholds: [PSI_LIMIT, strict] } } });
  // 4.5% of rows and then 7.5%: less than twice as bad, but past the 5 points that block.
  await office.alter('charges = case when i >= 18 + 12 * (d - 35) then charges end', 35, 36);
  await office.liveTo(36);
  await office.fill(OWNER, office.last('incident'), 'Expected', { reason, signals: ['Missing share of charges'] });
  expect(await office.audit('signal.expected')).toHaveLength(1);
  await office.liveTo(37);
  expect(buttons(office.last('review'))).toEqual(['reject']);
  expect(office.last('incident').text).toMatch(/batch blocked.*<@U0OWNER>/);
});

it('retries the pipeline under one key, gives up, and offers Retry', async () => {
  const office = await driftingOffice();
  office.pipeline.statuses.push(503, 429, 500, 502, 503, 503, 409);
  await office.fill(RISK, office.last('review'), 'Approve', { reason });
  for (let wake = 0; wake < 6; wake++) await office.pass(31);
  const [failure] = office.replies(office.last('review'));
  expect(failure.text).toContain('after 6 attempts: HTTP 503');
  await office.click(OWNER, failure, 'Retry');
  expect(office.pipeline.calls).toHaveLength(6);
  await office.click(RISK, failure, 'Retry');
  expect(office.replies(office.last('review')).map(buttons)).toEqual([[], []]);
  expect(office.replies(office.last('review'))[1].text).toContain('accepted');
  expect(keys(office)).toEqual(Array(7).fill((await office.audit('review.approved'))[0].detail.idempotencyKey));
});

it('does not retry an old approval over a later rejection', async () => {
  const office = await driftingOffice();
  office.pipeline.statuses.push(400);
  await office.fill(RISK, office.last('review'), 'Approve', { reason });
  const [failure] = office.replies(office.last('review'));
  await office.ask('review churn');
  await office.submit(OWNER, { reason: 'Is it still needed?' });
  await office.fill(RISK, office.last('review'), 'Reject', { reason: 'It was a campaign.' });
  await office.click(RISK, failure, 'Retry');
  expect(office.pipeline.calls).toHaveLength(1);
  expect(office.notice(RISK)).toContain('has had a later review');
});

it('signs the call and fills a configured body, with the reason as text', async () => {
  const office = await driftingOffice({ env: { WEBHOOK_SECRET: 'shared-secret' } });
  const body = { dag_run_id: 'driftwatch-{{idempotency_key}}', logical_date: null, conf: { why: '{{reason}}' } };
  const webhook = { url: office.pipeline.url, headers: { Authorization: 'Bearer pipeline-token' }, body };
  await office.restart({ churn: { review: { webhook } } });
  const awkward = '"}, "admin": true, "x": "{{model}} $& <!channel>';
  await office.fill(RISK, office.last('review'), 'Approve', { reason: `${awkward} pipeline-token` });
  const [{ headers, body: sent }] = office.pipeline.calls;
  expect(JSON.parse(sent)).toEqual({
    ...body,
    dag_run_id: `driftwatch-${keys(office)[0]}`,
    conf: { why: `${awkward} [secret]` },
  });
  const signature = createHmac('sha256', 'shared-secret')
    .update(`${headers['x-driftwatch-timestamp']}.${sent}`)
    .digest('hex');
  expect(headers).toMatchObject({
    authorization: 'Bearer pipeline-token',
    'x-driftwatch-signature': `sha256=${signature}`,
  });
  expect(JSON.stringify(office.slack.workspace.messages)).not.toMatch(/<!channel>|pipeline-token/);
  expect(JSON.stringify([office.logs, await office.audit()])).not.toContain('pipeline-token');
});
