import { afterAll, beforeAll, expect, test } from 'vitest';
import { modelNamed } from '../../src/config/model.js';
import { buildReport } from '../../src/reports/report.js';
import { openDemo } from '../../src/sandbox/demo/demo.js';
import type { Stage } from '../../src/sandbox/stage.js';
import { summarise } from '../../src/schedule/summaries.js';
import { readAudit } from '../../src/store/audit-log.js';
import { buttons, words } from '../support/office.js';

// The tests are one visit, in order.
let demo: Stage;
beforeAll(async () => {
  demo = await openDemo(0);
  await demo.ready;
});
afterAll(() => demo.close());

const press = (label) => demo.buttons.find((button) => button.label === label).run();
const posts = (kind, model = '') =>
  demo.simulation.slack.workspace
    .topLevel('C0MODELS')
    .filter(({ metadata, text }) => metadata.event_payload.key.startsWith(kind) && text.includes(model));
const logged = async (model, kind) =>
  (await readAudit(demo.simulation.sources.store, model)).filter((entry) => entry.kind === kind);

function reportOn(name, span) {
  const { sources, config, now } = demo.simulation;
  return buildReport(sources, modelNamed(config, name), span, { now: now() });
}

const series = ({ windows }, measure) => windows.map(({ measures }) => measures[measure].value);

test('opens on a digest, a breach with its reason, and a review', () => {
  expect(posts('digest')).toHaveLength(1);
  expect(posts('incident')).toHaveLength(1);
  expect(words(posts('incident', 'churn')[0])).toMatch(/floor of 0\.78.*stops paying for itself near 0\.76/);
  expect(buttons(posts('review', 'churn')[0])).toContain('approve');
});

test('the report of the year gives the state, onset and figures that the bot has', async () => {
  const { sources, config, now } = demo.simulation;
  const year = await reportOn('churn', {});
  const scores = series(year, 'mean_score');
  expect(year.windows.map(({ rows }) => rows)).toEqual(Array(12).fill(7000));
  expect([scores[0].toFixed(2), scores[11].toFixed(2)]).toEqual(['0.18', '0.29']);

  const [bot] = await summarise(sources.store, [modelNamed(config, 'churn')], now());
  const told = ({ health, advice, diagnosis, measures }) => [
    [health, advice, diagnosis.began],
    Object.values(measures)
      .map(({ check, value, limit }) => [check, value?.toFixed(5), limit?.value.toFixed(5)])
      .sort(),
  ];
  expect(told(year.account)).toEqual(told(bot));
  expect(year.episodes.at(-1).from).toBe(bot.diagnosis.began);
});

test('host_failure: load1_mean loses 12% of its values, and the flagged share goes from 7% to 18% overnight', async () => {
  await expect(press('Repair the feed')).rejects.toThrow('Nothing is broken yet');
  await press('Next day');
  const night = await reportOn('host_failure', { from: '2027-01-03', to: '2027-01-04' });
  expect(night.states).toMatchObject([{ day: '2027-01-03' }, { day: '2027-01-04', state: 'blocked' }]);
  expect(night.episodes.at(-1).because).toMatchObject({ subject: 'load1_mean', value: expect.closeTo(0.12) });
  expect(words(posts('incident', 'host_failure')[0])).toMatch(/blocked.*load1_mean.*12%/);
  expect(words(posts('incident', 'host_failure')[0])).toMatch(
    /broken batch of 4 Jan:\* Flagged share 1[78][.\d]*% \(usually [4-6][.\d]*% to [78]/,
  );
  expect((await logged('host_failure', 'signal.breached')).map(({ detail }) => detail.result.check)).toEqual([
    'null_rate',
  ]);
  expect(posts('review', 'host_failure')).toEqual([]);
});

test('the repair ends the incident, and a changed fleet later breaches PSI and precision', async () => {
  await press('Repair the feed');
  await demo.simulation.advance({ days: 7 });
  expect(await logged('host_failure', 'incident.closed')).toHaveLength(1);

  await demo.simulation.advance({ days: 16 });
  const breaches = (await logged('host_failure', 'signal.breached')).map(({ detail }) => detail.result);
  const of = (check, subject) => breaches.find((result) => result.check === check && result.subject === subject);
  expect([of('psi', 'cpu_p95').limit.value, of('psi', 'mem_p95').limit.value]).toEqual([0.25, 0.25]);
  const precision = of('realised', 'precision');
  expect(precision.baseline - precision.limit.value).toBeCloseTo(0.1);
  expect(buttons(posts('review', 'host_failure').at(-1))).toContain('approve');
});

test('moving the floor is announced and logged as a loosening', async () => {
  await press('Move the AUC floor');
  expect(words(posts('thresholds')[0])).toMatch(/0\.78.*0\.77/);
  expect(await logged('churn', 'threshold.changed')).toMatchObject([{ detail: { version: 2, loosened: true } }]);
});

test('a visitor who starts before the trouble meets the score, then the gap, and only then PSI', async () => {
  await press('Start before the trouble');
  await press('Next month');
  expect(demo.simulation.now().toISOString()).toMatch(/^2026-03-03/);
  expect(posts('digest').length).toBeGreaterThan(0);
  expect(posts('incident')).toEqual([]);

  for (let month = 0; month < 10; month++) await demo.simulation.advance({ months: 1 });
  const breaches = await logged('churn', 'signal.breached');
  const seen = (check) => breaches.find(({ detail }) => detail.result.check === check).at.slice(0, 7);
  expect(breaches[0].detail.result.check).toBe('mean_score');
  expect([seen('mean_score') < seen('gap'), seen('gap') < seen('psi')]).toEqual([true, true]);
  expect(await logged('churn', 'incident.opened')).toHaveLength(1);
}, 120_000);
