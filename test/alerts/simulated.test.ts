import { describe, expect, test } from 'vitest';
import { accountOf } from '../../src/account/account.js';
import { replayLedger } from '../../src/account/replay.js';
import { judgeAlerts, measureSpan } from '../../src/alerts/judge.js';
import { addDays, daysBetween, wholeWindows } from '../../src/days/days.js';
import { diagnose } from '../../src/explain/diagnose.js';
import { replay } from '../../src/reports/backtest.js';
import { timelineOf } from '../support/count-in-memory.js';
import { INCIDENTS, simulate } from '../support/simulate.js';

async function run(options, settings?) {
  const simulation = simulate({ seed: 21, features: 8, rows: 600, days: 21, onset: 7, delay: 14, ...options });
  const timeline = timelineOf(simulation, { settings });
  const { alerts, blocked } = await replay(timeline, simulation.span, {});
  const after = (day) => daysBetween(simulation.onsetDay, day);
  const diagnosisAfter = (days) => {
    const day = addDays(simulation.onsetDay, days);
    return diagnose(
      timeline,
      judgeAlerts(timeline, day).results.filter(({ status }) => status === 'breach'),
      day,
    );
  };
  return {
    ...simulation,
    timeline,
    diagnosisAfter,
    blocked: blocked.map(after),
    alerts: alerts.map(({ date, check, subject }) => ({ after: after(date), check, subject })),
  };
}

describe('quiet models', () => {
  test.each([
    ['binary', {}],
    ['multiclass', { task: 'multiclass' }],
    ['regression', { task: 'regression' }],
    ['low-volume', { rows: 15 }],
    ['lumpy', { rows: 150, party: 5 }],
  ])('a %s model raises nothing in ten weeks', async (_, options) => {
    expect(await run({ days: 70, ...options })).toMatchObject({ alerts: [], blocked: [] });
  });

  test('a small model is fine in most digests, and one whose PSI is truly over 0.1 is one to watch', async () => {
    const healthsOf = async (options) => {
      const { timeline, span } = await run({ days: 70, onset: 0, delay: 90, ...options });
      const sundays = [...replayLedger(timeline, span)].filter((_, at) => at % 7 === 6);
      return sundays.map(({ brief }) => accountOf(timeline.model, { ...brief, findings: [] }).health);
    };
    expect((await healthsOf({ rows: 150 })).filter((health) => health !== 'ok').length).toBeLessThan(3);
    // A normal that is 1.4 times as wide has a PSI near 0.13 on its deciles, and the same mean.
    const widened = await healthsOf({ wobble: 0, incident: { latent: (z) => z.fill(1.4 * z[6], 6, 7) } });
    expect(new Set(widened)).toEqual(new Set(['watch']));
  });

  test('drift in a feature that does not matter raises nothing', async () => {
    expect((await run({ features: 16, incident: INCIDENTS.harmless })).alerts).toEqual([]);
  });
});

describe('planted incidents', () => {
  test.each([
    ['all_null', 'null_rate', 'f005', true, 'broken_data'],
    ['cents', 'unit', 'f005', true, 'broken_data'],
    ['constant', 'constant', 'f006', true, 'broken_data'],
    ['missing_batch', 'row_count', null, true, 'broken_data'],
    ['partial_batch', 'row_count', null, false, 'broken_data'],
    ['renamed_category', 'unseen', 'f003', false, 'input_drift'],
    ['drift', 'psi', 'f000', false, 'input_drift'],
    ['flagged_jump', 'flagged_share', null, false, 'prediction_drift'],
    ['shuffled_feature', 'joint', 'f000', false, 'broken_data'],
    ['shuffled_scores', 'score_link', null, false, 'broken_data'],
  ])('%s is caught on its first day by %s', async (name, check, subject, blocks, failure) => {
    const { alerts, blocked, diagnosisAfter, onsetDay } = await run({ incident: INCIDENTS[name], days: 9 });
    expect(alerts).toContainEqual({ after: 0, check, subject });
    expect(blocked.includes(0)).toBe(blocks);
    expect(diagnosisAfter(0)).toMatchObject({ failure, began: onsetDay });
  });

  test('a shuffled feature is blamed alone, not its partners', async () => {
    const { alerts } = await run({ incident: INCIDENTS.shuffled_feature });
    expect(alerts.filter(({ check }) => check === 'joint').map(({ subject }) => subject)).toEqual(['f000']);
  });

  test('lasting drift in lumpy data is still caught within a week', async () => {
    const { alerts } = await run({ rows: 300, party: 8, incident: { latent: (z) => z.fill(z[0] + 1, 0, 1) } });
    expect(alerts.find(({ subject }) => subject === 'f000').after).toBeLessThan(7);
  });

  test.each([601, 602, 603, 604])(
    'a step keeps its first day when a small day overstates it, seed %i',
    async (seed) => {
      const incident = { latent: (z) => z.fill(z[0] + 1, 0, 1) };
      const { diagnosisAfter, onsetDay } = await run({ seed, rows: 150, days: 60, onset: 30, incident });
      for (const days of [4, 8, 12, 16, 20, 25]) expect(diagnosisAfter(days).began).toBe(onsetDay);
    },
  );

  test('a moved score is traced to its input, its first day and its cost', async () => {
    const { diagnosisAfter, onsetDay } = await run({ incident: INCIDENTS.drift }, { cost_per_flagged: '40 USD' });
    const { began, drivers, moved, spend } = diagnosisAfter(9);
    const days = [
      ...simulate({ seed: 21, features: 8, rows: 600, days: 17, onset: 7, incident: INCIDENTS.drift }).days,
    ];
    const flagged = days
      .filter(({ day }) => day >= onsetDay)
      .flatMap(({ rows }) => rows.filter(({ outputs }) => outputs[0] >= 0.5)).length;
    expect([began, drivers[0].feature, moved[0].feature]).toEqual([onsetDay, 'f000', 'f000']);
    expect(moved[0].moves[0].where).toMatch(/above/);
    expect(spend).toEqual({ flagged, amount: 40 * flagged, currency: 'USD' });
  });

  test.each(['binary', 'multiclass', 'regression'])(
    'concept drift in a %s model shows only once labels mature',
    async (task) => {
      const { alerts, diagnosisAfter } = await run({ task, rows: 1000, days: 35, incident: INCIDENTS.concept });
      expect(Math.min(...alerts.map(({ after }) => after))).toBeGreaterThanOrEqual(14);
      expect(alerts.find(({ check }) => check === 'gap').after).toBeLessThan(21);
      expect(diagnosisAfter(27).failure).toBe('concept_drift');
    },
  );

  test('a repaired batch does not come back as drift, or as a gap when its labels mature', async () => {
    let rows = 0;
    const { alerts } = await run({
      days: 45,
      incident: { stored: (row) => rows++ < 700 && INCIDENTS.cents.stored(row) },
    });
    expect(alerts.filter(({ after }) => after > 1)).toEqual([]);
  });
});

describe('estimates', () => {
  test.each([
    ['binary', 'roc_auc'],
    ['multiclass', 'accuracy'],
    ['regression', 'mae'],
  ])("under concept drift, a %s model's has under half the error of the frozen one", async (task, metric) => {
    const { timeline, span } = await run({ task, rows: 1000, days: 112, onset: 0, incident: INCIDENTS.slow_concept });
    const errors = { estimated: 0, cbpe: 0 };
    for (const week of wholeWindows(span, 'week')) {
      const results = measureSpan(timeline, week).filter(({ subject }) => subject === metric);
      const value = (id) => results.find(({ check }) => check === id).value;
      for (const id of Object.keys(errors)) errors[id] += Math.abs(value(id) - value('realised'));
    }
    expect(errors.estimated).toBeLessThan(errors.cbpe / 2);
  });

  test('labels that were not mature at the end of a window change nothing', async () => {
    const estimate = async (incident) => {
      const { timeline, onsetDay } = await run({ days: 56, onset: 42, incident });
      return measureSpan(timeline, { from: addDays(onsetDay, 7), to: addDays(onsetDay, 13) })
        .filter(({ check }) => check === 'estimated')
        .flatMap(({ value, interval }) => [value, ...interval]);
    };
    expect(await estimate({ truth: () => 3 })).toEqual((await estimate({})).map((value) => expect.closeTo(value, 9)));
  });

  test('one that improves while inputs drift is marked as suspect', async () => {
    const { timeline, onsetDay } = await run({ incident: { latent: (z) => z.fill(2.5 * z[0], 0, 1) } });
    const result = measureSpan(timeline, { from: onsetDay, to: addDays(onsetDay, 6) }).find(
      ({ check, subject }) => check === 'estimated' && subject === 'roc_auc',
    );
    expect(result).toMatchObject({ status: 'watch', reason: expect.stringMatching(/f000 drifted.*suspect/) });
  });
});
