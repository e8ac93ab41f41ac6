import { afterAll, beforeAll, expect, test } from 'vitest';
import { modelNamed } from '../../src/config/model.js';
import { buildReport } from '../../src/reports/report.js';
import { openDemo } from '../../src/sandbox/demo/demo.js';
import type { Stage } from '../../src/sandbox/stage.js';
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

const series = ({ windows }, check, subject = null) =>
  windows.map(({ results }) => results.find((result) => result.check === check && result.subject === subject));

test('opens on a digest, a breach with its reason, and a review', () => {
  expect(posts('digest')).toHaveLength(1);
  expect(posts('incident')).toHaveLength(1);
  expect(words(posts('incident', 'churn')[0])).toMatch(/floor of 0\.78.*stops paying for itself near 0\.76/);
  expect(buttons(posts('review', 'churn')[0])).toContain('approve');
});

test('churn: the mean score creeps from 0.18 to 0.29, then the gap opens, and only then does PSI pass 0.2', async () => {
  const year = await reportOn('churn', {});
  const scores = series(year, 'mean_score');
  expect(scores.map(({ rows }) => rows)).toEqual(Array(12).fill(7000));
  for (const { value, rows } of series(year, 'flagged_share')) {
    expect(value * rows * year.model.costPerFlagged.amount).toBeCloseTo(28_000);
  }
  expect(year.model.labels.delayDays).toBe(60);
  expect([scores[0].value.toFixed(2), scores[11].value.toFixed(2)]).toEqual(['0.18', '0.29']);

  const first = (...checks) => year.alerts.find(({ check }) => checks.includes(check)).date;
  expect(year.alerts[0].check).toBe('mean_score');
  expect(first('mean_score') < first('gap') && first('gap') < first('psi', 'score_psi')).toBe(true);
  const months = (test) => year.windows.findIndex(({ results }) => results.some(test));
  const gapOpens = months(({ check, status }) => check === 'gap' && status === 'breach');
  expect(gapOpens).toBeGreaterThan(0);
  expect(months(({ check, value }) => check === 'psi' && value > 0.2)).toBeGreaterThan(gapOpens + 2);
});

test('incidents: load1_mean loses 12% of its values, and the flagged share goes from 7% to 18% overnight', async () => {
  await expect(press('Repair the feed')).rejects.toThrow('Nothing is broken yet');
  await press('Next day');
  const night = await reportOn('incidents', { from: '2027-01-03', to: '2027-01-04' });
  expect(series(night, 'flagged_share').map(({ value }) => Math.round(100 * value))).toEqual([7, 18]);
  expect(series(night, 'null_rate', 'load1_mean')[1].value).toBeCloseTo(0.12);
  expect(night.blocked).toEqual(['2027-01-04']);
  expect(words(posts('incident', 'incidents')[0])).toMatch(/blocked.*load1_mean.*12%/);
  expect(words(posts('incident', 'incidents')[0])).toMatch(
    /broken batch of 4 Jan:\* Flagged share 1[78][.\d]*% \(usually [4-6][.\d]*% to [78]/,
  );
  expect((await logged('incidents', 'signal.breached')).map(({ detail }) => detail.result.check)).toEqual([
    'null_rate',
  ]);
  expect(posts('review', 'incidents')).toEqual([]);
});

test('the repair ends the incident, and a changed fleet later breaches PSI and precision', async () => {
  await press('Repair the feed');
  await demo.simulation.advance({ days: 7 });
  expect(await logged('incidents', 'incident.closed')).toHaveLength(1);

  await demo.simulation.advance({ days: 16 });
  const breaches = (await logged('incidents', 'signal.breached')).map(({ detail }) => detail.result);
  const of = (check, subject) => breaches.find((result) => result.check === check && result.subject === subject);
  expect([of('psi', 'cpu_p95').limit.value, of('psi', 'mem_p95').limit.value]).toEqual([0.25, 0.25]);
  const precision = of('realised', 'precision');
  expect(precision.baseline - precision.limit.value).toBeCloseTo(0.1);
  expect(buttons(posts('review', 'incidents').at(-1))).toContain('approve');
});

test('moving the floor is announced and logged as a loosening', async () => {
  await press('Move the AUC floor');
  expect(words(posts('thresholds')[0])).toMatch(/0\.78.*0\.77/);
  expect(await logged('churn', 'threshold.changed')).toMatchObject([{ detail: { version: 2, loosened: true } }]);
});
