import { expect, it } from 'vitest';
import { auditCsv } from '../../src/messages/html/audit.js';
import { restoreReference, setReference } from '../../src/references/choose-reference.js';
import { exportAudit } from '../../src/reports/audit-export.js';
import { readVerdicts } from '../../src/store/verdicts.js';
import { revisionsOf } from '../store/contents.js';
import {
  ANALYST,
  buttons,
  day,
  driftingOffice,
  MODEL,
  OWNER,
  officeForTest,
  PSI_LIMIT,
  RISK,
  words,
} from '../support/office.js';

const said = (office, phrase) =>
  office.replies(office.last('incident')).filter((reply) => words(reply).includes(phrase));

it('replays history silently, then posts what is breaching now with its reason, action and owner', async () => {
  const office = await officeForTest();
  await office.alter('charges = null', 30, 31);
  await office.alter('tenure = tenure + 15', 46);
  await office.jumpTo(50);
  expect(office.posts().map(({ text }) => text.split(/[.?:]/)[0])).toEqual([
    'churn',
    'Retrain churn',
    'Model digest for 24 Feb 2026',
  ]);
  const incident = words(office.last('incident'));
  for (const part of ['`tenure`', 'above the limit of 0.2', PSI_LIMIT.why, PSI_LIMIT.action, `<@${OWNER}>`, '$32,000'])
    expect(incident).toContain(part);
  expect(incident).not.toContain('charges');
  const chart = office
    .replies(office.last('incident'))[0]
    .blocks.find(({ type }) => type === 'data_visualization').chart;
  expect(chart.series.map(({ data }) => data.at(-1).value > 0.2)).toEqual([true, false]);
  expect(
    (await readVerdicts(office.store, 'churn', { from: day(0), to: day(60) }))
      .filter(({ blocked }) => blocked)
      .map((verdict) => verdict.day),
  ).toEqual([day(30), day(31)]);
});

it('reminds the owner once, and not at all after an acknowledgement', async () => {
  const [ignored, answered] = await Promise.all([driftingOffice(), driftingOffice()]);
  await answered.click(ANALYST, answered.last('incident'), 'Acknowledge');
  await Promise.all([ignored.liveTo(38), answered.liveTo(38)]);
  expect(said(ignored, 'nobody has acknowledged')).toHaveLength(1);
  expect(said(answered, 'nobody has acknowledged')).toHaveLength(0);
  expect(buttons(answered.last('incident'))).toEqual(['snooze', 'expected', 'reference']);
});

it('snoozes only the ticked signal, and speaks up when the snooze ends', async () => {
  const office = await driftingOffice();
  await office.ask('snooze churn');
  await office.submit(OWNER, { reason: 'A campaign.', days: '3', signals: ['Drift (PSI) in tenure'] });
  expect((await office.audit('signal.snoozed')).map(({ detail }) => detail.result.check)).toEqual(['psi']);
  expect(words(await office.ask('status'))).toContain('breaching');
  await office.liveTo(37);
  expect(said(office, 'The snooze has ended')).toHaveLength(0);
  await office.liveTo(38);
  expect(said(office, 'The snooze has ended')).toHaveLength(1);
});

it('lets a much worse value through a snooze', async () => {
  const office = await driftingOffice();
  await office.fill(OWNER, office.last('incident'), 'Snooze', { reason: 'A campaign.', days: '30' });
  await office.alter('tenure = tenure + 25', 36);
  await office.liveTo(37);
  expect(said(office, 'Much worse').map(({ text }) => text)).toEqual([expect.stringContaining(`<@${OWNER}>`)]);
});

it('lifts the block as soon as a late batch fills a missing day', async () => {
  const office = await officeForTest();
  await office.warehouse.run('create table late as select * from scores where d = 35; delete from scores where d = 35');
  await office.jumpTo(35);
  await office.jumpTo(36);
  expect(words(office.last('incident'))).toContain('No rows arrived');
  expect(words(office.last('incident'))).toContain('default, not yet reviewed');
  await office.warehouse.run('insert into scores select * from late');
  await office.pass(60);
  expect(office.last('incident').text).toContain('resolved');
  expect(said(office, 'changed and was judged again')).toHaveLength(1);
});

it('gives five models on one broken table one thread and one recovery', async () => {
  const office = await officeForTest({ models: { a: {}, b: {}, c: {}, d: {}, e: { owner: ANALYST } } });
  await office.alter('charges = null', 34, 34);
  await office.bot.wake();
  const [thread, ...others] = office.posts('incident');
  expect(others).toEqual([]);
  expect(thread.text).toMatch(/^5 models.*<@U0OWNER>, <@U0ANALYST>$/);
  expect(words(office.last('digest'))).toContain('|a, b, c, and 2 more>* blocked');
  await office.alter('charges = 20 + i * 13 % 80', 34, 34);
  await office.pass(60);
  expect(said(office, 'Resolved')).toHaveLength(1);
  expect(thread.text).toContain('a, b, c, d, e: resolved');
});

const onTable = (table) => ({ predictions: { ...MODEL.predictions, table } });

it('shows a shared thread as blocked until its last model is sound', async () => {
  const office = await officeForTest({ models: { a: {}, b: onTable('copy') } });
  await office.alter('charges = null', 34, 34);
  await office.warehouse.run('create table copy as select * from scores; update copy set charges = null where d > 34');
  await office.bot.wake();
  await office.jumpTo(36);
  expect(office.posts('incident').map(words)).toEqual([
    expect.stringMatching(/2 models: broken data, batch blocked.*The figures are for b/),
  ]);
});

it('gives broken data a new message and a fresh acknowledgement, whatever its models had open', async () => {
  const steady = { features: { charges: 'numeric' } };
  const office = await driftingOffice({ models: { a: {}, b: steady, c: steady } });
  const drift = office.last('incident');
  await office.click(OWNER, drift, 'Acknowledge');
  await office.alter('charges = charges * 100', 36);
  await office.liveTo(37);
  const [, broken, ...others] = office.posts('incident');
  expect([broken.text, others]).toEqual([expect.stringMatching(/^3 models: broken data/), []]);
  expect([buttons(drift)[0], buttons(broken)[0]]).toEqual(['snooze', 'acknowledge']);
  expect([drift, ...office.replies(drift)].map(words).join()).not.toMatch(/blocked|scale/);
  await office.fill(RISK, office.last('review'), 'Reject', { reason: 'Not on this data.' });
  expect(buttons(broken)[0]).toBe('acknowledge');
});

it('keeps what happened while it eases, and then says how it ended and who acted', async () => {
  const office = await officeForTest();
  await office.warehouse.run('delete from scores where d = 35');
  await office.jumpTo(35);
  await office.liveTo(37);
  const thread = office.last('incident');
  expect(thread.text).toContain('easing');
  expect(words(thread)).toMatch(/\(9 Feb\): No rows arrived.*As of 10 Feb, that no longer breaches/);
  expect([thread, ...office.replies(thread)].map(words).join()).not.toContain('within the limit');
  await office.fill(ANALYST, thread, 'Snooze', { reason: 'The export was rerun.' });
  await office.liveTo(39);
  expect(words(thread)).toMatch(
    /resolved.*\(9 Feb\): No rows arrived.*came back within.*<@U0ANALYST> snoozed it: The export was rerun/,
  );

  await office.warehouse.run('delete from scores where d = 39');
  await office.liveTo(40);
  expect(office.posts('incident')).toHaveLength(2);
});

it('gives checks that cannot run their own thread, beside an older one', async () => {
  const office = await driftingOffice();
  await office.warehouse.run('alter table scores rename to away');
  office.setDay(36);
  for (const minutes of [0, 1, 5]) await office.pass(minutes);
  await office.warehouse.run('alter table away rename to scores');
  await office.pass(15);
  expect(office.posts('incident').map(words)).toEqual([
    expect.stringContaining('inputs have shifted'),
    expect.stringMatching(/resolved.*Not all checks could run.*All checks run again/),
  ]);
});

it('retries a check that cannot run, then makes it an incident, while other models carry on', async () => {
  const office = await officeForTest({ models: { churn: {}, upsell: onTable('copy') } });
  await office.bot.wake();
  await office.pass(1);
  expect(office.posts()).toEqual([]);
  await office.pass(5);
  expect(office.last('incident').text).toContain('upsell: checks cannot run');
  expect(office.last('digest').text).toContain('1 not checked, 1 fine');
  await office.warehouse.run('create table copy as select * from scores');
  await office.pass(15);
  expect(said(office, 'The checks run again')).toHaveLength(1);
});

it('catches up downtime once, and still tells of a breach that came and went', async () => {
  const office = await officeForTest();
  await office.alter('charges = null', 40, 40);
  await office.bot.wake();
  await office.jumpTo(58);
  await office.pass(60);
  expect(office.posts('digest')).toHaveLength(2);
  expect(office.posts('incident').map(words)).toEqual([expect.stringMatching(/resolved.*Missing share of `charges`/)]);
  expect((await office.audit('run.missed')).map(({ detail }) => [detail.from, detail.to])).toEqual([
    [day(35), day(56)],
  ]);
});

it('announces a loosened threshold, and keeps the version that judged the past', async () => {
  const office = await driftingOffice();
  await office.restart({
    churn: { thresholds: [{ ...PSI_LIMIT, above: 9, why: 'It alerts too often.', review_by: day(30) }] },
  });
  expect(office.last('thresholds').text).toMatch(
    /above 0.2 → \*above 9\*.*version 2\n:warning: \*Loosened while it was breaching/,
  );
  expect(office.last('review').text).toContain('withdrawn');
  const verdicts = await revisionsOf(office.store, 'churn', day(34));
  const breached = verdicts.map(({ results }) =>
    results.some(({ check, status }) => check === 'psi' && status === 'breach'),
  );
  expect(breached).toEqual([true, false]);
  expect(words(await office.ask('why churn'))).toMatch(/version 2 from.*above 9, version 1 from.*above 0.2/);
  expect(words(await office.ask('digest'))).toContain('Thresholds overdue for review');
  await office.restart({
    churn: { thresholds: [{ ...PSI_LIMIT, above: 9, why: 'It alerts too often.', review_by: day(30) }] },
  });
  expect(office.posts('thresholds')).toHaveLength(1);
});

const NO_GAPS = { check: 'null_rate', above: 0.05, why: 'Charges are always known.', action: 'Ask billing.' };

it.each([
  ['threshold', { thresholds: [{ ...NO_GAPS, why: 'Put better.' }] }],
  ['reference', { reference: { from: day(0), to: day(55) } }],
])('keeps a monthly batch blocked when its %s changes between batches', async (_, change) => {
  const monthly = { cadence: 'monthly', labels: undefined, thresholds: [NO_GAPS] };
  const office = await officeForTest({ models: { churn: monthly } });
  await office.warehouse.run('delete from scores where d % 28 > 0');
  await office.alter('charges = null', 56);
  await office.jumpTo(68);
  await office.restart({ churn: { ...monthly, ...change } });
  expect(office.posts('incident').map(({ text }) => text)).toEqual([expect.not.stringContaining('resolved')]);
  expect((await office.ask('digest')).text).toContain('1 blocked');
});

it('announces references that are set, rolled back or changed in the configuration', async () => {
  const office = await driftingOffice();
  await office.jumpTo(60);
  const { sources, config } = office.bot;
  const chooser = { actor: RISK, reason: 'The shift is real.', now: office.now() };
  await setReference(sources, config.models[0], { ...chooser, span: { from: day(32), to: day(52) } });
  await office.bot.wake();
  expect(office.last('incident').text).toContain('resolved');
  await restoreReference(sources.store, config.models[0], { ...chooser, number: 1 });
  await office.bot.wake();
  expect(office.last('incident').text).toContain('inputs have shifted');
  await office.restart({ churn: { reference: { from: day(33), to: day(52) } } });
  expect(office.posts('reference').map(({ text }) => /churn (.*?)\*/.exec(text)[1])).toEqual([
    'is now compared with 6 Feb 2026 to 26 Feb 2026',
    'has gone back to 5 Jan 2026 to 1 Feb 2026',
    'is now compared with 7 Feb 2026 to 26 Feb 2026',
  ]);
});

it('closes the incident and the review of a model that has left the configuration', async () => {
  const office = await driftingOffice();
  await office.restart({ upsell: { features: { plan: 'categorical' } } }, ['churn']);
  expect(office.last('incident').text).toContain('no longer monitored');
  expect(buttons(office.last('review'))).toEqual([]);
  expect(await office.audit('incident.closed')).toHaveLength(1);
});

it('words regression, multiclass and versioned models from the same templates', async () => {
  const table = { table: 'scores', time: 'scored_at' };
  const plain = { cost_per_flagged: undefined, thresholds: [] };
  const office = await officeForTest({
    models: {
      demand: {
        ...plain,
        task: 'regression',
        predictions: { ...table, prediction: 'forecast' },
        labels: { label: 'sold', delay: '1d' },
      },
      routing: {
        ...plain,
        task: 'multiclass',
        predictions: { ...table, score: { stay: 'other', leave: 'score' } },
        labels: { label: 'outcome', delay: '1d' },
      },
      churn: { predictions: { ...MODEL.predictions, version: 'release' }, labels: { label: 'churned', delay: '1d' } },
    },
  });
  await office.warehouse.run(
    'alter table scores add forecast float8, add sold float8, add other float8, add outcome text, add release text',
  );
  await office.alter('churned = i % 2', 28);
  await office.alter(
    `forecast = 100 * score, sold = 100 * score + (i % 5 - 2) * case when d < 28 then 1 else 9 end, other = 1 - score,
     outcome = (array['stay', 'leave'])[churned + 1], release = 'v1'`,
    0,
  );
  await office.alter('forecast = forecast + 15, sold = sold + 15', 39);
  await office.jumpTo(42);
  const incidentOf = (model) => words(office.posts('incident').find(({ text }) => text.startsWith(model)));
  expect(incidentOf('demand')).toContain('MAE');
  expect(incidentOf('routing')).toContain('AUC');
  expect(incidentOf('churn')).toContain('(version v1)');
  expect(words(await office.ask('perf routing'))).toContain('recall (leave)');
  const thread = office.posts('incident').find(({ text }) => text.startsWith('demand'));
  await office.click(OWNER, thread, 'Snooze');
  const ofDemand = [words(thread), words(office.replies(thread)[0]), words(office.form(OWNER))];
  for (const name of ['status', 'why', 'backtest']) ofDemand.push(words(await office.ask(`${name} demand`)));
  ofDemand.push(auditCsv(await exportAudit(office.store, 'demand', office.now())));
  for (const text of ofDemand) {
    expect(text).toContain('Mean prediction');
    expect(text).not.toMatch(/Mean score|Score drift/);
  }
  expect(words(await office.ask('status routing'))).toContain('Mean score of');
  expect(JSON.stringify(office.slack.workspace.messages)).not.toMatch(/undefined|NaN|null/);
});
