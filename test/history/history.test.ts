import { inflateRawSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { eachDay } from '../../src/days/days.js';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { refreshDays } from '../../src/history/refresh-days.js';
import { restoreReference, setReference } from '../../src/references/choose-reference.js';
import { driftReport } from '../../src/reports/drift-report.js';
import { runGate } from '../../src/reports/gate.js';
import { referenceChoices } from '../../src/store/references.js';
import { LATER, newSite, WEDNESDAY, WEEK } from '../support/site.js';

const now = LATER;
const SHIFTED = { amount: 'i + case when live then 200 else 0 end' };
const chooser = { actor: 'U0OWNER', reason: 'The shift is real.', now };
const refresh = (site, recheck, model = site.model) =>
  refreshDays(site.sources, model, eachDay(WEEK), { now, recheck });

// Sums differ in their last digits with the order in which rows were added.
const rounded = (results) =>
  results.map(({ check, subject, from, to, rows, status, value, interval = [] }) => [
    check,
    subject,
    from,
    to,
    rows,
    status,
    ...[value, ...interval].map((number) => Math.round(number * 1e8) + 0),
  ]);

describe('scanned days', () => {
  test('psi on them asks the warehouse nothing, and a quick look reads no feature', async () => {
    const site = await newSite();
    await site.backtest();
    site.queries.length = 0;
    await driftReport(site.sources, site.model, WEEK, { now });
    expect(site.queries).toEqual([]);
    await refresh(site, 'quick');
    expect(site.queries.length).toBeGreaterThan(0);
    expect(site.queries.join()).not.toMatch(/amount|plan/);
  });

  test.each([
    ['late rows', 'insert into scores select * from scores where id = 30001', 'quick', 'rows'],
    ['rewritten scores', 'update scores set score = score / 2 where id = 30001', 'quick', 'rows'],
    ['corrected labels', 'update scores set label = 1 - label where id = 30001', 'quick', 'labels'],
    ['a number repaired in place', 'update scores set amount = amount + 1 where id = 30001', 'full', 'rows'],
    ['a category repaired in place', "update scores set plan = 'plan 9' where id = 30001", 'full', 'rows'],
    ['a zero that went missing', 'update scores set amount = null where id = 30000', 'full', 'rows'],
    ['a NaN filled with zero', 'update scores set amount = 0 where id = 30002', 'full', 'rows'],
    ['a row moved to another segment', "update scores set tier = 'gold' where id = 30001", 'full', 'rows'],
  ])("%s change that day's stamp alone", async (_, change, recheck, part) => {
    const site = await newSite({
      columns: { amount: "case when i = 2 then 'NaN' else i::float8 end", tier: "'tier ' || i % 2" },
      model: { segments: ['plan', 'tier'] },
    });
    const before = await refresh(site, recheck);
    await site.sql(change);
    const after = await refresh(site, recheck);
    expect(eachDay(WEEK).filter((day) => after.get(day)[part] !== before.get(day)[part])).toEqual([WEDNESDAY]);
  });

  test('labels are added at maturity, with the same result as one late scan', async () => {
    const [early, late] = [await newSite({ columns: SHIFTED }), await newSite({ columns: SHIFTED })];
    await early.backtest({ span: { from: WEEK.from, to: WEEK.from }, now: new Date('2026-03-31T12:00:00Z') });
    await early.backtest({ now: new Date('2026-04-06T12:00:00Z') });
    expect(rounded((await early.backtest()).results)).toEqual(rounded((await late.backtest()).results));
  });

  test('a day that the gate read half-way through is read again', async () => {
    const site = await newSite({
      afterwards:
        'create table rest as select * from scores where id between 30100 and 30999; delete from scores where id between 30100 and 30999',
    });
    await runGate(site.sources, site.model, WEDNESDAY, { now: new Date(`${WEDNESDAY}T10:00:00Z`) });
    await site.sql('insert into scores select * from rest');
    expect(
      (await driftReport(site.sources, site.model, { from: WEDNESDAY, to: WEDNESDAY }, { now })).drifts[0].psi.rows,
    ).toBe(400);
  });

  test("history outlives the warehouse's retention and a dropped column, but a withdrawn batch is noticed", async () => {
    const site = await newSite();
    await site.backtest();
    await site.sql(
      'delete from scores where id < 30000 or id between 32000 and 32999; alter table scores drop column plan',
    );
    const { find, blocked } = await site.backtest();
    expect([find('row_count').value, find('psi', 'plan').status, blocked]).toEqual([2400, 'ok', ['2026-04-03']]);
    const gate = await runGate(site.sources, site.model, WEEK.to, { now });
    expect(gate.filter(({ blocks }) => blocks)).toMatchObject([{ check: 'schema', subject: 'plan' }]);
  });

  test("editing a feature's SQL never merges unlike counts", async () => {
    const site = await newSite();
    await site.backtest();
    const { find } = await site.backtest({
      changes: { features: { amount: { type: 'numeric', sql: 'amount * 100' } } },
    });
    expect(find('psi', 'amount').value).toBeCloseTo(0, 9);
  });
});

describe('rows stay in the warehouse', () => {
  test('a day gives at most 2,000 sampled rows, and its counts stay exact', async () => {
    const site = await newSite({
      afterwards:
        'insert into scores select scores.* from scores, generate_series(1, 19) where id between 30000 and 30999',
    });
    const { sample, rows } = (await loadTimeline(site.sources, site.model, WEEK, { now })).tracks[0].days.get(
      WEDNESDAY,
    );
    expect(rows).toBe(8000);
    expect(sample.outcome.length).toBeGreaterThan(1700);
    expect(sample.outcome.length).toBeLessThanOrEqual(2000);
  });

  test('ids, rare values and sensitive values reach neither the store nor a result', async () => {
    const site = await newSite({
      columns: {
        customer: "'secret-id-' || d || '-' || i",
        diagnosis: "'secret-' || case when live then 'new' else (i % 2)::text end",
        plan: "case when i = 0 and d > 25 then 'secret-rare' else 'common' end",
        salary: 'case when d = 30 then 71234.567 else 51234.567 + i * 10 end',
      },
      model: {
        features: {
          customer: 'categorical',
          plan: 'categorical',
          diagnosis: { type: 'categorical', sensitive: true },
          salary: { type: 'numeric', sensitive: true },
        },
      },
    });
    const seen = [await site.backtest(), await driftReport(site.sources, site.model, WEEK, { now })];
    for (const table of ['reference_versions', 'fingerprints', 'profiles'])
      seen.push(await site.sources.store.query(`select * from ${table}`));
    for (const row of seen.at(-1))
      Object.assign(row, { counts: String(inflateRawSync(row.counts)), details: String(inflateRawSync(row.details)) });
    expect(JSON.stringify(seen)).toContain('common');
    expect(JSON.stringify(seen)).not.toMatch(/secret|[57]1234\.567/);
  });
});

test("a failed conversion does not quote the row's value", async () => {
  const site = await newSite({ model: { features: { tier: { type: 'numeric', sql: 'plan::int' } } } });
  await expect(site.backtest()).rejects.toThrow(/invalid input syntax for type integer: "…"\.$/);
});

describe('references', () => {
  test('one is frozen: rewriting its rows changes nothing', async () => {
    const site = await newSite();
    await site.backtest();
    await site.sql('update scores set amount = amount + 50 where id < 28000');
    expect((await site.backtest()).find('psi', 'amount').value).toBeCloseTo(0, 9);
  });

  test('a new one can be set and rolled back, and the history keeps every step', async () => {
    const site = await newSite({ columns: SHIFTED });
    const status = async () => (await site.backtest()).find('psi', 'amount').status;
    expect(await status()).toBe('breach');
    await setReference(site.sources, site.model, { ...chooser, span: WEEK });
    expect(await status()).toBe('watch');
    await restoreReference(site.sources.store, site.model, { ...chooser, number: 1 });
    expect(await status()).toBe('breach');
    expect((await referenceChoices(site.sources.store, 'm')).map(({ number, actor }) => `${number} ${actor}`)).toEqual([
      '1 configuration',
      '2 U0OWNER',
      '1 U0OWNER',
    ]);
  });

  test('a backtest with an edited reference leaves the choice alone, and the bot adopts it', async () => {
    const site = await newSite();
    const [changes, count] = [
      { reference: WEEK },
      async () => (await referenceChoices(site.sources.store, 'm')).length,
    ];
    await refresh(site, 'quick');
    await site.backtest({ changes });
    expect(await count()).toBe(1);
    await refresh(site, 'quick', site.modelWith(changes));
    expect(await count()).toBe(2);
  });

  test('one that was set by hand survives a new feature', async () => {
    const site = await newSite({ columns: SHIFTED });
    await setReference(site.sources, site.model, { ...chooser, span: WEEK });
    const { find } = await site.backtest({ changes: { features: { amount: 'numeric', id: 'numeric' } } });
    expect(find('psi', 'amount')).toMatchObject({ value: expect.closeTo(0, 9), excuse: 'reference' });
  });

  test('it can be a table of its own, without times', async () => {
    const site = await newSite({
      columns: SHIFTED,
      afterwards:
        'create table holdout as select score, label, amount, plan from scores where id < 3000; delete from scores where id < 28000',
      model: { reference: { table: 'holdout' } },
    });
    const { find, blocked } = await site.backtest();
    expect([find('psi', 'amount').status, find('psi', 'plan').status, find('gap', 'roc_auc').status, blocked]).toEqual([
      'breach',
      'ok',
      'ok',
      [],
    ]);
  });

  test.each([
    ['a misspelt column', { model: { features: { amuont: 'numeric' } } }, /no column "amuont".*Did you mean "amount"/],
    [
      'a period without rows',
      { model: { reference: { from: '2025-01-01', to: '2025-01-31' } } },
      /fewer than 30 rows.*from 2026-03-02 to 2026-04-05/,
    ],
    ['scores in percent', { columns: { score: '100 * u' } }, /not between 0 and 1/],
    [
      'labels in other words',
      { columns: { label: "case when i % 2 = 0 then 'churned' else 'stayed' end" } },
      /labels\.positive/,
    ],
    [
      'decisions in other words',
      { columns: { verdict: "'deny'::text" }, model: { predictions: { prediction: 'verdict' } } },
      /"verdict" mostly holds/,
    ],
  ])('%s is refused with its cause', async (_, options, message) => {
    await expect((await newSite(options)).backtest()).rejects.toThrow(message);
  });
});

describe('model versions', () => {
  const predictions = { version: 'release', id: 'id' };

  test('two that run side by side are each judged against their own reference and labels', async () => {
    const site = await newSite({
      columns: { release: "'v1'::text" },
      afterwards: "insert into scores select id, at, (1 - score) / 2, label, amount, plan, 'v2' from scores",
      model: { predictions },
    });
    const { find, alerts } = await site.backtest();
    const [first, second] = ['v1', 'v2'].map((version) => find('realised', 'roc_auc', { version }).value);
    expect([alerts, find('row_count').value, find('mean_score', null, { version: 'v2' }).value]).toEqual([
      [],
      5600,
      expect.closeTo(0.25, 9),
    ]);
    expect(first + second).toBeCloseTo(1, 3);
  });

  test('a new one inherits the reference before it, and can be given its own', async () => {
    const site = await newSite({
      columns: { release: "case when live then 'v2' else 'v1' end", amount: 'case when d <> 34 then i end' },
      model: { predictions },
    });
    const { find, signals } = await site.backtest();
    expect(signals).toEqual(['null_rate amount']);
    expect(find('psi', 'plan', { version: 'v2' }).status).toBe('ok');
    expect(find('psi', 'plan', { version: 'v2' }).reason).toBeUndefined();
    const changes = { references: { v2: { from: WEEK.from, to: WEDNESDAY } } };
    expect((await site.backtest({ changes })).find('psi', 'plan', { version: 'v2' }).reason).toMatch(
      /in the reference/,
    );
  });
});
