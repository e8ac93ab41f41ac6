import { expect, it } from 'vitest';
import { runBacktest } from '../../src/reports/backtest.js';
import { readBatch } from '../../src/reports/gate.js';
import { day, driftingOffice, MODEL, OWNER, officeForTest, RISK, RISK2, words } from '../support/office.js';

const backtest = ({ bot, now }, from, to) =>
  runBacktest(bot.sources, bot.config.models[0], { from: day(from), to: day(to) }, { now: now() }, []);

it('backtests the incidents and reviews that the bot opens, on the same days', async () => {
  const office = await officeForTest();
  await office.alter('charges = null', 36, 36);
  await office.alter('tenure = tenure + 15', 42);
  await office.bot.wake();
  await office.liveTo(45);
  const judgedBefore = async (kind) =>
    (await office.audit(kind)).map(({ at }) => new Date(Date.parse(at) - 86_400_000).toISOString().slice(0, 10));
  const { incidents, reviews, carried } = await backtest(office, 28, 44);
  expect(incidents).toMatchObject([
    { date: day(36), kind: 'broken_data', status: 'resolved', ended: day(39) },
    { date: day(42), kind: 'input_drift', status: 'open' },
  ]);
  expect(incidents.map(({ date }) => date)).toEqual(await judgedBefore('incident.opened'));
  expect(reviews.map(({ date }) => date)).toEqual(await judgedBefore('review.opened'));
  expect([reviews.length, carried]).toEqual([1, []]);
  expect(words(await office.ask('backtest churn 14d'))).toMatch(/2 incidents would have opened.*1 review would/);
});

it('carries what was already breaching into a backtest, and does not call it new', async () => {
  const office = await officeForTest();
  await office.alter('tenure = tenure + 15', 32);
  office.setDay(50);
  const { alerts, carried, incidents, reviews } = await backtest(office, 42, 44);
  expect([alerts, incidents, reviews]).toEqual([[], [], []]);
  expect(carried).toContainEqual(expect.objectContaining({ date: day(42), check: 'psi', subject: 'tenure' }));
  const span = `${day(42)}..${day(44)}`;
  expect(words(await office.ask(`backtest churn ${span}`))).toContain('Already open before 16 Feb');
  expect(words(await office.ask(`backtest churn ${span} psi above 0.3`))).toMatch(/above 0.3.*Already open/);
});

it('announces a new version once, and edits that message for those that soon follow', async () => {
  const sql = "select *, 'v' || case when d < 30 then 0 when d < 36 then 1 else least(d - 34, 4) end as v from scores";
  const predictions = { ...MODEL.predictions, table: undefined, sql, version: 'v' };
  const office = await officeForTest({ models: { churn: { predictions } } });
  await office.bot.wake();
  expect(office.posts('version')).toEqual([]);
  await office.jumpTo(37);
  expect(words(office.last('version'))).toMatch(/churn has a new version.*`v2` from 10 Feb 2026, with 100%/);
  await office.warehouse.run('insert into scores select * from scores where d = 36 and i = 7');
  await office.jumpTo(40);
  expect(office.posts('version').map(words)).toEqual([expect.stringMatching(/3 new versions.*`v4`.*`v3`.*`v2`/)]);
  expect(words(office.last('version'))).not.toContain('<@');
  expect((await office.audit('version.started')).map(({ detail }) => detail.version)).toEqual(['v2', 'v3', 'v4']);
});

it('gives every reader the period that was marked as expected, after the mute has ended too', async () => {
  const office = await driftingOffice();
  const accepted = async () => {
    const { sources, config } = office.bot;
    const timeline = await readBatch(sources, config.models[0], day(34), { now: office.now() });
    return timeline.accepted.find(({ check }) => check === 'psi');
  };
  await office.fill(OWNER, office.last('incident'), 'Expected', { reason: 'A campaign.' });
  expect(await accepted()).toEqual({ check: 'psi', subject: 'tenure', from: day(32) });
  await office.alter('tenure = tenure - 15', 35);
  await office.jumpTo(70);
  const { from, to } = await accepted();
  expect([from, to > day(34), to < day(69)]).toEqual([day(32), true, true]);
});

it('says nothing and voids no approval when an upgrade rewords the built-in thresholds', async () => {
  const review = { approvers: [RISK, RISK2], approvals: 2 };
  const office = await officeForTest({ models: { churn: { thresholds: [], review } } });
  await office.alter('churned = 1 - churned', 28);
  await office.jumpTo(50);
  await office.click(OWNER, office.last('incident'), 'Acknowledge');
  await office.fill(RISK, office.last('review'), 'Approve', { reason: 'It ranks badly.' });
  const notices = () =>
    office.slack.workspace.messages.filter(({ metadata }) => !metadata?.event_payload.key.startsWith('digest')).length;
  const before = notices();
  await office.store.query(`update threshold_versions set definition = definition::jsonb || '{"why": "As it was."}'`);
  await office.restart();
  await office.jumpTo(51);
  expect((await office.audit('threshold.changed')).length).toBeGreaterThan(5);
  expect([notices(), await office.audit('review.refreshed')]).toEqual([before, []]);
  await office.fill(RISK2, office.last('review'), 'Approve', { reason: 'Agreed.' });
  expect(office.pipeline.calls).toHaveLength(1);
});
