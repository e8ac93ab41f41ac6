import { expect, it, onTestFinished, vi } from 'vitest';
import { inTurn } from '../../src/store/in-turn.js';
import { readAccepted } from '../../src/store/model-states.js';
import {
  ANALYST,
  buttons,
  CHANNEL,
  driftingOffice,
  OWNER,
  officeForTest,
  RISK,
  RISK_TEAM,
  RISK2,
  words,
} from '../support/office.js';

const reason = 'The shift is real.';
const TWO_APPROVALS = { models: { churn: { review: { approvers: [RISK, RISK2], approvals: 2 } } } };
const typedIn = (form) => form.blocks.find(({ block_id }) => block_id === 'reason').element.initial_value;
const keys = ({ pipeline }) => pipeline.calls.map(({ headers }) => headers['idempotency-key']);

/** Submits while every other turn is held up, and runs `meanwhile` before the store is free again. */
async function submitSlowly(office, user, values, meanwhile) {
  await inTurn(office.store, async () => {
    await office.slack.submit(user, values);
    await meanwhile();
  });
  await office.bot.idle();
}

it('names a snooze in the digest, and lets anyone undo it', async () => {
  const office = await driftingOffice();
  const thread = office.last('incident');
  await office.fill(OWNER, thread, 'Snooze', { reason: 'A campaign.', days: '30' });
  expect(words(await office.ask('digest'))).toMatch(/until 11 Mar by <@U0OWNER>: [^"]*`tenure`.*A campaign\./);
  await office.fill(ANALYST, thread, 'Undo', { reason: 'There is no campaign.' });
  expect(buttons(thread)).toEqual(['snooze', 'expected', 'reference']);
  expect(words(await office.ask('digest'))).not.toContain('A campaign');
  expect((await office.audit('signal.unmuted'))[0]).toMatchObject({ actor: ANALYST, reason: 'There is no campaign.' });
  expect(office.replies(thread).at(-1).text).toMatch(/Alerting again.*<@U0ANALYST>.*`tenure`/);
  await office.click(ANALYST, office.replies(thread).at(-2), 'Undo');
  expect(office.notice(ANALYST)).toContain('nothing to undo');
});

it('takes back the days that Expected accepted, even once the thread has closed', async () => {
  const office = await driftingOffice();
  const thread = office.last('incident');
  await office.fill(OWNER, thread, 'Expected', { reason });
  await office.alter('tenure = tenure - 15', 35);
  await office.jumpTo(68);
  expect([thread.text, await readAccepted(office.store, 'churn')]).toEqual([
    expect.stringContaining('resolved'),
    expect.arrayContaining([expect.objectContaining({ check: 'psi', subject: 'tenure' })]),
  ]);
  await office.fill(OWNER, office.replies(thread)[1], 'Undo', { reason: 'It was a fault.' });
  expect(await readAccepted(office.store, 'churn')).toEqual([]);
});

it('quietens only the ticked signal when broken data is marked as expected', async () => {
  const office = await officeForTest();
  await office.alter('charges = null', 34);
  await office.alter('tenure = tenure + 15', 37);
  await office.alter('churned = 1 - churned', 40);
  await office.bot.wake();
  const broken = office.last('incident');
  await office.fill(RISK, broken, 'Expected', { reason: 'The column was retired.' });
  await office.liveTo(38);
  expect(office.posts('incident').map(({ text }) => text)).toEqual([
    broken.text,
    expect.stringContaining('inputs have shifted'),
  ]);
  expect(buttons(office.last('review'))).toEqual(['approve', 'reject']);
  expect(words(office.last('review'))).toMatch(/Input drift.*11 Feb/);
  await office.liveTo(54, 7);
  expect(office.last('incident').text).toContain('outcomes have changed');
  expect(office.replies(broken).filter(({ text }) => text.includes(`<@${OWNER}>`))).toEqual([]);
});

it('does not bring back as drift a single broken batch that was marked as expected', async () => {
  const office = await officeForTest();
  await office.alter('charges = charges * 100', 34, 34);
  await office.bot.wake();
  await office.fill(RISK, office.last('incident'), 'Expected', { reason: 'A test load.' });
  await office.liveTo(39);
  expect(office.posts('incident').map(({ text }) => text)).toEqual([expect.stringContaining('resolved')]);
});

it('holds up approvals again when Expected on broken data is undone', async () => {
  const office = await driftingOffice();
  await office.alter('charges = null', 35);
  await office.liveTo(36);
  await office.fill(RISK, office.last('incident'), 'Expected', { reason: 'The column was retired.' });
  expect(words(office.last('review'))).not.toMatch(/Broken data/);
  await office.fill(OWNER, office.last('incident'), 'Undo', { reason: 'It was not.' });
  expect(buttons(office.last('review'))).toEqual(['reject']);
});

it("refreshes a review's evidence when a block lifts, and keeps an approval of the same finding", async () => {
  const office = await officeForTest(TWO_APPROVALS);
  await office.alter("plan = case when i < 240 then 'basic' else plan end", 28);
  await office.jumpTo(39);
  const card = office.last('review');
  await office.fill(RISK, card, 'Approve', { reason });
  await office.alter('charges = null', 39, 39);
  await office.liveTo(40);
  expect(words(card)).toContain('Nobody can approve');
  expect(words(card)).not.toContain('nothing is breaching');
  await office.liveTo(41);
  expect(words(card)).toMatch(/Evidence on 14 Feb.*nothing is breaching.*Approved.*One more approval/);
});

it('shows a refused click in a modal, even to someone outside the channel, or else in the channel', async () => {
  const office = await driftingOffice();
  await office.click(ANALYST, office.last('review'), 'Approve');
  expect([office.notice(ANALYST), office.lastPrivate(ANALYST)]).toEqual([expect.stringContaining('Only'), undefined]);
  office.slack.faults.queue('views.open', { kind: 'error', error: 'expired_trigger_id' });
  await office.click(OWNER, office.last('review'), 'Approve');
  expect(words(office.lastPrivate(OWNER))).toContain('Only');

  await office.click(RISK, office.last('review'), 'Approve');
  office.slack.workspace.channel(CHANNEL).members = [OWNER];
  office.setDay(60);
  expect((await office.submit(RISK, { reason })).errors).toEqual({ reason: 'This review is no longer open.' });
});

it('keeps what was typed when a refusal names people, and takes the corrected form', async () => {
  const office = await driftingOffice({ models: { churn: { review: { approvers: [RISK_TEAM] } } } });
  const team = office.slack.workspace.userGroups[0];
  await office.alter('charges = null', 35);
  await office.liveTo(36);
  await office.click(RISK, office.last('incident'), 'Expected');
  team.members = [RISK2];
  await office.submit(RISK, { reason });
  expect([words(office.form(RISK)), typedIn(office.form(RISK))]).toEqual([
    expect.stringContaining(`Only <!subteam^${RISK_TEAM}>`),
    reason,
  ]);
  expect(await office.audit('signal.expected')).toEqual([]);
  team.members = [RISK];
  await office.submit(RISK);
  expect((await office.audit('signal.expected'))[0]).toMatchObject({ reason });
});

it('closes a form only once its decision is stored, and keeps it open if that fails', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('review'), 'Approve');
  office.slack.faults.queue('users.info', { kind: 'http', status: 503 });
  expect((await office.submit(RISK, { reason })).errors?.reason).toContain('Try again');
  await office.slack.submit(RISK, { reason });
  expect([office.form(RISK), await office.audit('review.approved')]).toMatchObject([undefined, [{ reason }]]);
});

it('says that a form is not saved yet while the store is busy, and then that it is', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('review'), 'Approve');
  await submitSlowly(office, RISK, { reason }, () => expect(office.notice(RISK)).toContain('not saved yet'));
  expect([office.notice(RISK), office.pipeline.calls.length]).toEqual([expect.stringContaining('It is saved'), 1]);
});

it('gives a slow form back with its reason if it is refused, or tells whoever has closed it', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('review'), 'Approve');
  await submitSlowly(office, RISK, { reason }, () => office.setDay(60));
  expect(words(office.form(RISK))).toMatch(/Not saved.*no longer open/);
  expect(typedIn(office.form(RISK))).toBe(reason);
  await submitSlowly(office, RISK, {}, () => office.slack.cancel(RISK));
  expect([words(office.lastPrivate(RISK)), office.pipeline.calls]).toEqual([
    expect.stringContaining('no longer open'),
    [],
  ]);
});

it('carries a review, its first approval, an open form and the Home tab through a restart', async () => {
  const office = await driftingOffice(TWO_APPROVALS);
  await office.fill(RISK, office.last('review'), 'Approve', { reason });
  await office.click(RISK2, office.last('review'), 'Approve');
  expect(words(await office.openHome(RISK2))).toContain('Retrain churn?');
  await office.restart();
  await office.submit(RISK2, { reason });
  expect([office.posts('review').length, office.pipeline.calls.length]).toEqual([1, 1]);
  expect(words(office.home(RISK2))).toContain('No review needs your decision');
});

it('redraws the Home tab when something changes and only then, and lists a failed call until it is retried', async () => {
  const office = await driftingOffice();
  const published = () => office.slack.calls.filter(({ method }) => method === 'views.publish').length;
  await office.openHome(OWNER);
  await office.pass(60);
  expect(published()).toBe(1);
  office.pipeline.statuses.push(401);
  await office.fill(RISK, office.last('review'), 'Approve', { reason });
  expect(words(office.home(OWNER))).toMatch(/\|Retraining of churn> was approved, but has not started: HTTP 401/);
  await office.click(RISK, office.replies(office.last('review'))[0], 'Retry');
  expect(words(office.home(OWNER))).not.toContain('has not started');

  office.slack.workspace.user(OWNER).guest = true;
  await office.liveTo(36);
  expect(words(office.home(OWNER))).not.toContain('churn');
});

it('goes on answering while a webhook hangs, then gives that attempt up and repeats it under the same key', async () => {
  const office = await driftingOffice();
  const [patience, timeout] = [new AbortController(), AbortSignal.timeout];
  const spy = vi
    .spyOn(AbortSignal, 'timeout')
    .mockImplementation((ms) => (ms === 20_000 ? patience.signal : timeout(ms)));
  onTestFinished(() => spy.mockRestore());
  office.pipeline.statuses.push('hang');
  await office.click(RISK, office.last('review'), 'Approve');
  await office.slack.submit(RISK, { reason });
  await office.slack.command(OWNER, CHANNEL, 'status');
  await vi.waitFor(() => {
    expect([keys(office).length, buttons(office.last('review'))]).toEqual([1, []]);
    expect(words(office.lastPrivate(OWNER))).toContain('churn');
  }, 15_000);

  spy.mockRestore();
  patience.abort();
  await office.bot.idle();
  await office.pass(1);
  expect(keys(office)).toEqual(Array(2).fill((await office.audit('review.approved'))[0].detail.idempotencyKey));
  expect((await office.audit('pipeline')).map(({ kind }) => kind)).toEqual(['pipeline.failed', 'pipeline.accepted']);
});

it.each([
  ['something has happened to a model', (office) => office.click(OWNER, office.last('incident'), 'Acknowledge')],
  ['over an hour has passed', (office) => office.pass(61)],
])('does not share an answer once %s', async (_, meanwhile) => {
  const office = await driftingOffice();
  const answer = await office.ask('status', ANALYST);
  await meanwhile(office);
  await office.click(ANALYST, answer, 'Share to channel');
  expect(office.notice(ANALYST)).toContain('out of date');
  expect(office.posts().filter(({ text }) => text.includes('Shared by'))).toEqual([]);
});
