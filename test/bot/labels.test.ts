import { expect, it } from 'vitest';
import { readVerdicts } from '../../src/store/verdicts.js';
import { day, MODEL, officeForTest, RISK, words } from '../support/office.js';

const labelled = (table) => ({
  predictions: { ...MODEL.predictions, id: ['d', 'i'] },
  labels: { table, label: 'churned', delay: '7d' },
});

async function officeWithLabels(models = { churn: labelled('outcomes') }) {
  const office = await officeForTest({ models });
  await office.warehouse.run('create table outcomes as select d, i, churned from scores');
  return {
    ...office,
    loseLabels: () => office.warehouse.run('alter table outcomes rename to lost'),
    findLabels: () => office.warehouse.run('alter table lost rename to outcomes'),
    flipLabels: (from, to = 70) =>
      office.warehouse.run(`update outcomes set churned = 1 - churned where d between ${from} and ${to}`),
    async retry() {
      await office.pass(1);
      await office.pass(5);
    },
    said: (phrase) =>
      office
        .posts('incident')
        .flatMap(office.replies)
        .filter((reply) => words(reply).includes(phrase)),
  };
}

it('goes on with data quality and drift while labels cannot be read, and says so once', async () => {
  const office = await officeWithLabels();
  await office.bot.wake();
  await office.loseLabels();
  await office.jumpTo(36);
  expect(office.posts('incident')).toEqual([]);
  await office.retry();
  expect(office.last('incident').text).toContain('churn: labels cannot be read');
  expect(words(office.last('incident'))).toMatch(/outcomes.*does not exist/);
  // Day 35 is 9 February.
  expect(words(await office.ask('status churn'))).toMatch(/labels unreadable.*Estimated AUC: \*0\.8[^•]*9 Feb/);

  await office.alter('charges = null', 37, 37);
  await office.liveTo(38);
  expect(office.last('incident').text).toContain('batch blocked');
  expect(words(await office.ask('status'))).toMatch(/blocked.*charges.*labels unreadable/);

  await office.liveTo(44);
  expect(office.posts('incident')[0].text).toContain('churn: labels cannot be read');
  expect(office.said('cannot be read')).toEqual([]);
  expect(await office.audit('run.unlabelled')).toHaveLength(1);

  await office.findLabels();
  await office.pass(60);
  expect(office.said('can be read again').map(words)).toEqual([expect.stringContaining('Resolved')]);
  expect(office.posts('incident')).toHaveLength(2);
});

it('then judges the missed labels as if they had never been away', async () => {
  const office = await officeWithLabels({ churn: labelled('outcomes'), twin: labelled('scores') });
  await office.warehouse.run(`update scores set churned = 1 - churned where d >= 38;
    update outcomes set churned = 1 - churned where d >= 38`);
  await office.jumpTo(43);
  await office.loseLabels();
  await office.jumpTo(44);
  await office.retry();
  await office.liveTo(56, 4);
  const judged = (model) => readVerdicts(office.store, model, { from: day(43), to: day(55) });
  const realised = (await judged('churn')).flatMap(({ results }) =>
    results.filter(({ check }) => check === 'realised'),
  );
  expect(new Set(realised.map(({ status }) => status))).toEqual(new Set(['error']));

  await office.findLabels();
  await office.pass(60);
  const readings = async (model) =>
    (await judged(model)).map(({ results, signals }) => ({
      results: results.filter(({ check }) => ['realised', 'gap', 'label_coverage'].includes(check)),
      signals: signals.map(({ key, since }) => [key, since]),
    }));
  expect(await readings('churn')).toEqual(await readings('twin'));
  expect(office.posts('review').map(({ text }) => /churn|twin/.exec(text)[0])).toEqual(['twin', 'churn']);
});

it('starts without labels, and takes a silent warehouse for what it is', async () => {
  const office = await officeWithLabels();
  await office.loseLabels();
  await office.alter('tenure = tenure + 15', 32);
  await office.bot.wake();
  await office.retry();
  expect(office.posts('incident').map(words).join()).toMatch(/inputs have shifted.*The labels cannot be read/);

  await office.warehouse.run('alter table scores rename to gone');
  await office.pass(60);
  expect(office.said('cannot run')).toEqual([]);
  await office.retry();
  expect(office.last('incident').text).toContain('checks cannot run');

  await office.warehouse.run('alter table gone rename to scores');
  await office.findLabels();
  await office.pass(15);
  expect(office.last('incident').text).toContain('resolved');
  expect(words(await office.ask('status churn'))).toMatch(/Estimated AUC: \*0\.8/);
});

it('joins labels once a day, and at each wake-up only while a signal waits on them', async () => {
  const office = await officeWithLabels();
  const joinsDuring = async (work) => {
    office.statements.length = 0;
    await work();
    return office.statements.some((sql) => sql.includes('join "outcomes"'));
  };
  await office.jumpTo(43);
  expect(await joinsDuring(() => office.pass(60))).toBe(false);

  await office.warehouse.run('delete from outcomes where d between 34 and 36');
  await office.jumpTo(44);
  expect(words(office.last('incident'))).toMatch(/label/i);
  await office.warehouse.run('insert into outcomes select d, i, churned from scores where d between 34 and 36');
  expect(await joinsDuring(() => office.pass(60))).toBe(true);
  expect(office.last('incident').text).toContain('resolved');
});

const AUC_FLOOR = {
  check: 'realised',
  subject: 'roc_auc',
  below: 0.75,
  why: 'The offer stops paying.',
  action: 'Review for retraining.',
  opens_review: true,
};
const withFloor = (floor = {}, table = 'outcomes') => ({
  churn: { ...labelled(table), thresholds: [{ ...AUC_FLOOR, ...floor }] },
});

it('holds a breach on labels, its diagnosis and its review while its days are judged again without them', async () => {
  const office = await officeWithLabels(withFloor());
  await office.flipLabels(36);
  await office.jumpTo(43);
  await office.jumpTo(44);
  await office.loseLabels();
  await office.jumpTo(45);
  await office.retry();
  await office.warehouse.run('insert into scores select * from scores where d = 43 and i = 5');
  await office.pass(60);
  await office.restart(withFloor({ below: 0.78 }));
  expect(office.posts('incident')[0].text).toContain('outcomes have changed');
  expect(words(await office.ask('perf churn'))).toContain('The labels cannot be read');

  await office.findLabels();
  await office.pass(60);
  expect(await office.audit('signal.recovered')).toEqual([]);
  expect(office.posts('review').map(({ text }) => text)).toEqual([expect.not.stringContaining('withdrawn')]);
});

it('tells of a breach in the missed labels when the configuration is pointed at their new table', async () => {
  const office = await officeWithLabels(withFloor());
  await office.flipLabels(34, 38);
  await office.jumpTo(40);
  await office.loseLabels();
  await office.jumpTo(41);
  await office.retry();
  await office.jumpTo(56);
  await office.restart(withFloor({}, 'lost'));
  const told = (await office.audit('signal.breached')).map(({ detail }) => [detail.result.check, detail.since]);
  expect(told).toContainEqual(['realised', day(41)]);
});

it('does not tell an old breach again when an old day is repaired during the outage', async () => {
  const office = await officeWithLabels();
  await office.alter('charges = null', 38, 38);
  await office.warehouse.run('delete from outcomes where d = 34');
  await office.jumpTo(36);
  await office.liveTo(56, 7);
  const breaches = await office.audit('signal.breached');
  expect(breaches.map(({ detail }) => detail.result.check)).toContain('label_coverage');
  await office.loseLabels();
  await office.jumpTo(57);
  await office.retry();
  await office.alter('charges = 20 + i * 13 % 80', 38, 38);
  await office.jumpTo(58);
  await office.findLabels();
  await office.pass(60);
  expect(await office.audit('signal.breached')).toEqual(breaches);
});

it('accepts a shift during the outage, and does not call removed labels readable', async () => {
  const office = await officeWithLabels();
  await office.alter('tenure = tenure + 15', 30);
  await office.loseLabels();
  await office.jumpTo(45);
  await office.retry();
  await office.fill(RISK, office.incident('tenure'), 'New reference', {
    reason: 'New market.',
    from: day(30),
    to: day(44),
  });
  await office.pass(1);
  expect((await office.audit('reference.chosen')).map(({ actor }) => actor)).toContain(RISK);
  await office.restart({ churn: { labels: undefined } });
  expect(office.said('can be read again')).toEqual([]);
  expect(words(await office.ask('perf churn'))).toContain('These checks are off');
});

it('takes in labels that are filled in ten days late, and names their days', async () => {
  const office = await officeWithLabels();
  await office.warehouse.run('delete from outcomes where d between 32 and 33');
  await office.jumpTo(38);
  await office.liveTo(49, 7);
  await office.warehouse.run('insert into outcomes select d, i, churned from scores where d between 32 and 33');
  await office.jumpTo(50);
  expect(office.last('incident').text).toContain('resolved');
  expect((await office.audit('run.revised')).map(({ detail }) => detail.days)).toEqual([[day(32), day(33)]]);
});
