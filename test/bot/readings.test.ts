import { expect, it } from 'vitest';
import { EMPTY_LEDGER } from '../../src/account/ledger.js';
import { advanceReadings } from '../../src/account/readings.js';
import { CHECK_IDS } from '../../src/config/catalog.js';
import { digestReplies } from '../../src/messages/digest.js';
import { loadRenderer } from '../../src/messages/html/render.js';
import { loadWording } from '../../src/messages/wording.js';
import { day, driftingOffice, officeForTest, words } from '../support/office.js';

const say = loadWording();
const WEEK = { from: '2026-04-06', to: '2026-04-12' };
const detailOf = (office) => office.replies(office.last('incident'))[0];
const chartsOf = ({ blocks }) => blocks.filter(({ type }) => type === 'data_visualization');

it('says what else moved on a blocked batch, opens no signal for it, and charts shares as percentages', async () => {
  const office = await officeForTest();
  await office.alter(
    'charges = case when i >= 48 then charges end, score = case when i < 48 then 0.99 else score end',
    34,
    34,
  );
  await office.bot.wake();
  // 48 of 400 rows lost their charges, and joined the upper half of the scores.
  expect(words(office.last('incident'))).toMatch(
    /Also moved on the broken batch of 8 Feb:\* .*Mean score 0.612 \(usually 0.5\)/,
  );
  expect((await office.audit('signal.breached')).map(({ detail }) => detail.result.check)).toEqual(['null_rate']);
  const [{ title, chart }] = chartsOf(detailOf(office));
  expect([title, chart.series[0].data.at(-1).value]).toEqual(['Missing share (%), worst column, by day', 12]);
});

it('dates the figure in a digest, and calls a model easing wherever its incident does', async () => {
  const office = await driftingOffice();
  expect(words(office.last('digest'))).toMatch(
    /breaching.* · Drift \(PSI\) in `tenure` is [\d.]+ \(8 Feb\), above the limit of 0.2/,
  );
  await office.alter('tenure = i * 7 % 60', 35);
  await office.jumpTo(43);
  expect(office.last('incident').text).toContain('churn: easing');
  expect(words(office.last('digest'))).toMatch(/easing.*`tenure` is [\d.]+ \([^)]+Feb\), within the limit of 0.2/);
  for (const shown of [office.last('incident'), office.last('digest')])
    expect(words(shown)).not.toMatch(/(?<!was )breaching|past a limit/);
});

it('dates every figure in the table of a long digest', () => {
  const latest = {
    psi: { check: 'psi', value: 4.44, from: WEEK.to, to: WEEK.to },
    gap: { check: 'gap', value: 0.05, ...WEEK },
  };
  const summary = { model: 'churn', health: 'ok', snoozes: [], ...EMPTY_LEDGER, measures: latest };
  const { rows } = digestReplies(say, Array(13).fill(summary)).at(-1).blocks[0];
  expect(rows[1].map(({ text }) => text)).toEqual(['churn', 'fine', '4.44 (12 Apr)', '–', '–', '–', '0.05 (6–12 Apr)']);
});

it.each([
  [0.769, 'breach', 'below the floor of 0.79'],
  [0.769, 'watch', 'below the floor of 0.79, but chance could explain it'],
  [0.795, 'watch', 'not below the floor of 0.79, but worth watching'],
  [0.83, 'ok', 'not below the floor of 0.79'],
])('sets %s, judged as %s, against its limit', (value, status, expected) => {
  const limit = { side: 'below', value: 0.79 };
  const result = { ...WEEK, check: 'estimated', subject: 'roc_auc', threshold: 'estimated', value, status, limit };
  expect(say('signal.brief', result)).toBe(`Estimated AUC is ${value} (6–12 Apr), ${expected}`);
  expect(say('signal.reading', result)).toBe(`Estimated AUC is *${value}*, ${expected} (6–12 Apr)`);
});

it('leads with the labels under concept drift, and gives a shifted input the PSI of its own breach', async () => {
  const office = await officeForTest();
  await office.alter('churned = i % 2', 28);
  await office.alter('tenure = tenure + 15', 42);
  await office.jumpTo(45);
  expect(words(office.last('incident'))).toMatch(
    /What moved:\* the outcomes. The labels for [^.]+ show that AUC was 0.3\d* lower than the scores promised.*not shown to be the cause:\* `tenure`/,
  );
  const detail = words(detailOf(office));
  const [, psi, span] = /`tenure` \(PSI ([\d.]+), ([^)]+)\)/.exec(detail);
  expect(words(office.last('incident'))).toContain(`\`tenure\` is *${psi}*, above the limit of 0.2 (${span})`);
});

it('says which way a gap is worse', () => {
  const gap = (subject, value) => ({ ...WEEK, check: 'gap', subject, value });
  expect(say('signal.name', gap('roc_auc'))).toBe('AUC gap (how much worse than the scores promised)');
  expect(say('signal.name', gap('mae'))).toBe('MAE gap (below 0 is worse than promised)');
  expect(say('diagnosis.labels', gap('mae', -9.6))).toContain('MAE was 9.6 higher than the scores promised');
});

it.each([
  [{ task: 'regression', check: 'mean_score', value: 0.00021 }, 'Mean prediction is 0.00021'],
  [{ task: 'regression', check: 'null_rate', subject: 'score', value: 0.5 }, 'Missing share of the prediction is 50%'],
  [
    { task: 'multiclass', check: 'base_rate', subject: 'sales', value: 0.25 },
    'Share of outcomes that are `sales` is 0.25',
  ],
])('words %o for its task', (result, expected) => {
  expect(say('signal.brief', { ...WEEK, ...result })).toBe(`${expected} (6–12 Apr)`);
});

it('shows the mean score of the class that moved', () => {
  const mean = (subject, severity) => ({ ...WEEK, check: 'mean_score', subject, severity, rows: 900, value: 0.3 });
  const verdict = { results: [mean('billing', 0), mean('sales', 2)], windows: [] };
  expect(advanceReadings(EMPTY_LEDGER, { task: 'multiclass' }, verdict, []).measures.mean_score.subject).toBe('sales');
});

it('draws each weekly batch once, and diagnoses it between batches', async () => {
  const office = await officeForTest({ models: { churn: { cadence: 'weekly' } } });
  await office.warehouse.run('delete from scores where d % 7 > 0');
  await office.alter('tenure = tenure + 15', 49);
  await office.jumpTo(54);
  const [{ chart }] = chartsOf(detailOf(office));
  expect(chart.axis_config.categories).toEqual(['2 Feb', '9 Feb', '16 Feb', '23 Feb']);
  expect(words(office.last('incident'))).toContain('What moved:* `tenure`');
});

it.each(CHECK_IDS)('has plain words for a breach of %s, in Slack and in the report', (check) => {
  const limit = { side: 'above', value: 0.2 };
  const result = {
    from: day(0),
    to: day(0),
    check,
    subject: null,
    status: 'breach',
    value: 0.5,
    limit,
    reason: 'It broke.',
  };
  for (const text of [say('signal.reading', result), loadRenderer(new Map()).text('reading', result)]) {
    expect(text).toMatch(/^\*?[A-Z][^_]+5 Jan[^_]+$/);
    expect(text).not.toMatch(/undefined|NaN|null/);
  }
});
