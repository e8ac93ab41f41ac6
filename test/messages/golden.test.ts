import { expect, test } from 'vitest';
import { digestMessage } from '../../src/messages/digest.js';
import { loadWording } from '../../src/messages/wording.js';
import { day, OWNER, officeForTest, PSI_LIMIT, RISK } from '../support/office.js';
import { said } from '../support/said.js';

// After a change of wording: npx vitest run test/messages/golden.test.ts --update, and read the diff.
const textOf = (shown) =>
  [shown]
    .flat()
    .map((one) => `${one.text ? `(notification) ${one.text}\n` : ''}${said(one)}\n`)
    .join('\n')
    .replace(/`\d+:[0-9a-f]+`/, '`SEQ:HASH`');
const golden = (name, shown) => expect.soft(textOf(shown)).toMatchFileSnapshot(`golden/${name}.txt`);

test('each message of a model that drifts, breaks and is retrained', async () => {
  const models = { churn: {}, upsell: { labels: undefined, features: { plan: 'categorical' } } };
  const office = await officeForTest({ models });
  const thread = (message) => [message, ...office.replies(message)];
  await office.jumpTo(42);
  await golden('digest-fine', thread(office.last('digest')));

  await office.alter("tenure = tenure + case when region = 'north' then 30 else 0 end", 43);
  await office.liveTo(46);
  await golden('incident-drift', thread(office.last('incident')));
  await golden('review-open', office.last('review'));
  await golden('home', await office.openHome(RISK));
  for (const question of [
    'help',
    'digest',
    'status',
    'status churn',
    'psi churn',
    'psi churn tenure 10d by region',
    'perf churn',
    'perf churn 2w by plan',
    'why churn psi',
    'backtest churn 14d',
    'backtest churn 14d psi above 5',
    'plan',
  ])
    await golden(`drift-${question.replaceAll(' ', '-')}`, await office.ask(question));

  await office.click(OWNER, office.last('incident'), 'Snooze');
  await golden('form-snooze', office.form(OWNER));
  await office.submit(OWNER, { reason: 'The north was migrated.' });
  await golden('incident-snoozed', [office.last('incident'), office.replies(office.last('incident')).at(-1)]);
  await golden('drift-digest-snoozed', await office.ask('digest'));

  await office.alter('charges = null', 46, 46);
  await office.jumpTo(47);
  const broken = office.last('incident');
  await golden('incident-broken', thread(broken));
  await golden('review-blocked', office.last('review'));
  await office.liveTo(51);
  await golden('incident-resolved', thread(broken));

  await office.click(RISK, office.last('review'), 'Approve');
  await golden('form-approve', office.form(RISK));
  await office.submit(RISK, { reason: 'The new customers are here to stay.' });
  await office.pass(1);
  await golden('review-approved', thread(office.last('review')));

  await office.restart({ ...models, churn: { thresholds: [{ ...PSI_LIMIT, above: 5 }] } });
  await golden('threshold-changed', office.last('thresholds'));
});

test('concept drift under default limits, and checks that cannot run', async () => {
  const office = await officeForTest({ models: { churn: { thresholds: [] } } });
  await office.alter('churned = i % 2', 42);
  await office.jumpTo(56);
  await golden('incident-concept', [office.last('incident'), ...office.replies(office.last('incident'))]);
  await office.warehouse.run('alter table scores rename to gone');
  await office.jumpTo(57);
  for (const minutes of [1, 5, 15]) await office.pass(minutes);
  await golden('incident-failing', office.last('incident'));
});

test('an alert says what was expected, and drift inside known conditions is one line of the digest', () => {
  const say = loadWording();
  const on = { from: day(1), to: day(1), subject: null };
  const usual = { low: 0.18, high: 0.24, on: 'Tuesday' };
  const limit = { side: 'above', value: 0.3 };
  expect(
    say('signal.reading', { ...on, check: 'mean_score', status: 'breach', value: 0.35, baseline: 0.2, usual, limit }),
  ).toBe('Mean score is *0.35*, above the limit of 0.3 (6 Jan; usually 0.18 to 0.24 on a Tuesday)');
  const moved = [{ check: 'psi', subject: 'temp' }, { check: 'shift', subject: 'temp' }, { check: 'score_psi' }];
  const summary = { model: 'rain', health: 'ok', findings: [], moved, snoozes: [], overdue: [] };
  expect(said(digestMessage(say, [summary], day(2), { seq: 1, hash: '' }))).toContain(
    'Fine: rain\n(small) Moved, within conditions that the model is known to handle: `temp`, the scores\n',
  );
});
