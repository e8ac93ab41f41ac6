import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { verifyAudit } from '../../src/store/audit-log.js';
import { revisionsOf } from '../store/contents.js';
import { ANALYST, buttons, day, type Office, OWNER, openOffice, PSI_LIMIT, RISK, words } from '../support/office.js';

const AUC_FLOOR = {
  check: 'realised',
  subject: 'roc_auc',
  below: 0.78,
  why: 'The retention offer stops paying for itself near 0.76.',
  action: 'Hold the next campaign and review for retraining.',
  opens_review: true,
};

/** The outcome of every nth row stops depending on the score. */
const outcomesLoosen = (n) => `churned = case when i / 2 % ${n} = 0 then i % 2 else churned end`;

describe('a year of one model, through Bolt', () => {
  let office: Office;
  const lastReply = () => words(office.replies(office.last('incident')).at(-1));

  beforeAll(async () => {
    office = await openOffice({
      days: 400,
      models: { churn: { thresholds: [{ ...PSI_LIMIT, opens_review: false }, AUC_FLOOR] } },
    });
    await office.alter('tenure = tenure + 15', 60, 64);
    await office.alter(outcomesLoosen(4), 126);
    await office.alter('charges = charges * 100', 140, 142);
    await office.alter(outcomesLoosen(1), 200);
  });
  afterAll(() => office.close());

  it('posts only digests while all is well', async () => {
    await office.jumpTo(35);
    await office.liveTo(60, 7);
    expect(office.posts().map(({ text }) => text)).toEqual(
      ['9 Feb', '16 Feb', '23 Feb', '2 Mar'].map((date) => `Model digest for ${date} 2026: 1 fine`),
    );
  });

  it('stays quiet about a snoozed false alarm, and says when it has recovered', async () => {
    await office.liveTo(61);
    const incident = office.last('incident');
    expect(words(incident)).toContain(PSI_LIMIT.why);
    await office.fill(OWNER, incident, 'Snooze', { reason: 'A loyalty campaign ends on Tuesday.', days: '14' });
    await office.liveTo(80, 3);
    expect(office.replies(incident).map(words).join()).not.toContain('nobody has acknowledged');
    expect(incident.text).toContain('resolved');
    expect(buttons(incident)).toEqual([]);
    expect(lastReply()).toContain('Resolved');
  });

  it('opens a review when outcomes change under steady inputs', async () => {
    await office.liveTo(140, 7);
    expect(office.posts('incident')).toHaveLength(2);
    expect(words(office.last('incident'))).toContain(AUC_FLOOR.why);
    expect(words(office.last('review'))).toContain('Concept drift');
  });

  it('refuses approval while dollars have turned to cents', async () => {
    await office.click(RISK, office.last('review'), 'Approve');
    await office.liveTo(143);
    expect(office.last('incident').text).toContain('blocked');
    expect(buttons(office.last('review'))).toEqual(['reject']);
    const { errors } = await office.submit(RISK, { reason: 'This form was opened before the data broke.' });
    expect(errors.reason).toContain('Nobody can approve');
    expect(office.pipeline.calls).toEqual([]);
  });

  it('lifts the block within the hour of a repair, and keeps both results', async () => {
    await office.alter('charges = charges / 100', 140, 142);
    await office.pass(60);
    expect(lastReply()).toContain('The block is lifted');
    expect(lastReply()).toContain('25 May, 26 May, 27 May changed');
    expect(buttons(office.last('review'))).toEqual(['approve', 'reject']);
    const verdicts = await revisionsOf(office.store, 'churn', day(140));
    expect(verdicts.map(({ blocked }) => blocked)).toEqual([true, false]);
  });

  it('does not reopen a rejected review on the same evidence', async () => {
    await office.fill(RISK, office.last('review'), 'Reject', {
      reason: 'The offer still pays; wait for the summer data.',
    });
    await office.liveTo(203, 21);
    expect(office.posts('review')).toHaveLength(1);
    expect(office.pipeline.calls).toEqual([]);
  });

  it('opens another when it gets much worse, and calls the pipeline once on approval', async () => {
    await office.liveTo(218, 7);
    expect(office.posts('review')).toHaveLength(2);
    await office.click(ANALYST, office.last('review'), 'Approve');
    expect(office.notice(ANALYST)).toContain('Only');
    await office.fill(RISK, office.last('review'), 'Approve', { reason: 'The scores no longer rank customers.' });
    expect(office.pipeline.calls.map(({ body }) => JSON.parse(body))).toMatchObject([
      { model: 'churn', approved_by: RISK },
    ]);
    expect(await office.audit('reference')).toHaveLength(1);
  });

  it('is quiet again once the retrained model has its reference', async () => {
    await office.alter('churned = ((i * 37 % 100 + 0.5) / 100 < score * score)::int, score = score * score', 220);
    await office.liveTo(262, 21);
    await office.fill(RISK, office.incident('New reference'), 'New reference', {
      reason: 'The retrained model is live.',
      from: day(220),
      to: day(250),
    });
    expect(words(office.last('reference'))).toContain('13 Aug 2026 to 12 Sep 2026');
    const before = office.posts('incident').length;
    await office.liveTo(400, 35);
    expect(office.posts('incident')).toHaveLength(before);
    expect(office.posts('incident').flatMap(buttons)).toEqual([]);
    expect(office.last('digest').text).toBe('Model digest for 9 Feb 2027: 1 fine');
  });

  it('can say who did what, when and why', async () => {
    const entries = (await office.audit()).filter(({ actor, reason }) => actor?.startsWith('U') && reason);
    const acts = new Set(entries.map(({ kind, actor, at, reason }) => `${kind} ${actor} ${at.slice(0, 10)} ${reason}`));
    expect([...acts]).toEqual([
      `signal.snoozed ${OWNER} ${day(61)} A loyalty campaign ends on Tuesday.`,
      `review.rejected ${RISK} ${day(143)} The offer still pays; wait for the summer data.`,
      `review.approved ${RISK} ${day(218)} The scores no longer rank customers.`,
      `reference.chosen ${RISK} ${day(262)} The retrained model is live.`,
    ]);
    const [approval] = await office.audit('review.approved');
    expect(approval.detail.evidence.findings[0].threshold).toMatchObject({
      below: 0.78,
      why: AUC_FLOOR.why,
      version: 1,
    });

    const [, seq, hash] = /`(\d+):(\w+)`/.exec(words(office.last('digest')));
    expect(await verifyAudit(office.store, { seq: Number(seq), hash })).toMatchObject({ intact: true });
    expect(office.logs.filter(({ level }) => level >= 40)).toEqual([]);
  });
});
