import { expect, test } from 'vitest';
import { signalKey } from '../../src/alerts/result.js';
import { acceptedPeriods } from '../../src/incidents/mutes.js';
import { migratedIncident, migratedNews, migratedReview, migratedState } from '../../src/store/older-documents.js';

// As version 0.1.0 wrote them.
function finding(version, since, severity) {
  const name = { check: 'psi', subject: 'tenure', version };
  const breach = { ...name, from: '2026-02-04', to: '2026-02-10', status: 'breach', severity };
  return { key: JSON.stringify(['psi', 'tenure', version, null, null]), since, breach, latest: breach, calmDays: 0 };
}
const expected = ({ key, breach: { check, subject, version, severity } }) => ({
  kind: 'expected',
  key,
  signal: { check, subject, version },
  severity,
  by: 'U0RISK',
  at: '2026-02-11T09:00:00.000Z',
});
const findings = [finding('v1', '2026-02-02', 1.5), finding('v2', '2026-02-06', 4)];
const key = signalKey({ check: 'psi', subject: 'tenure' });
const merged = [{ key, since: '2026-02-02', versions: ['v1', 'v2'], breach: { version: 'v2' } }];

test('the signals and mutes of two versions become one, and Expected accepts its period', () => {
  const state = migratedState({ progress: { findings }, mutes: findings.map(expected) });
  expect(state).toMatchObject({ progress: { findings: merged }, mutes: [{ key, severity: 4 }] });
  expect(acceptedPeriods(state)).toEqual([{ check: 'psi', subject: 'tenure', from: '2026-02-02' }]);
  expect(migratedState(JSON.parse(JSON.stringify(state)))).toEqual(state);
});

test("one version's mute does not come to silence another's signal", () =>
  expect(migratedState({ progress: { findings }, mutes: [expected(findings[0])] }).mutes).toEqual([]));

test('a snooze that outlasted its signal still holds', () => {
  const mutes = [{ ...expected(findings[0]), kind: 'snooze', until: '2026-03-01T09:00:00.000Z' }];
  expect(migratedState({ progress: { findings: [] }, mutes }).mutes).toMatchObject([{ key, until: mutes[0].until }]);
});

test('a review keeps its edition and approvals', () => {
  const review = { edition: 2, approvals: [{ by: 'U0RISK' }] };
  expect(migratedReview({ ...review, evidence: { findings } })).toMatchObject({
    ...review,
    evidence: { findings: merged },
  });
});

test.each([
  [{ failure: 'down' }, { of: 'checks', message: 'down' }],
  [{ labelFailure: 'gone' }, { of: 'labels', message: 'gone' }],
  [
    { failure: 'down', labelFailure: 'gone' },
    { of: 'checks', message: 'down' },
  ],
  [{}, undefined],
])('an incident and unsent news with %j have one failure', (fields, failure) => {
  const incident = migratedIncident({ ...fields, findings, past: [] });
  const lists = { started: findings, worsened: [], woken: [], recovered: [], passed: [] };
  const news = migratedNews({ ...fields, ...lists, resumed: false, labelsResumed: true });
  expect([incident.failure, news.failure, news.resumed]).toEqual([failure, failure, 'labels']);
  expect([incident.findings, news.started]).toMatchObject([merged, merged]);
  expect([migratedIncident(incident), migratedNews(news)]).toEqual([incident, news]);
});
