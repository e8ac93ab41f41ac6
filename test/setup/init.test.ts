import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { randomLcg } from 'd3-random';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { eachDay, weekday } from '../../src/days/days.js';
import { draftConfig } from '../../src/setup/draft.js';
import { guessCadence } from '../../src/setup/guess-history.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { filePlace, postgresPlace, scratchFolder } from '../warehouse/tables.js';

const folder = scratchFolder();
const files = filePlace(folder, 'csv');
const random = randomLcg(0.3);
const DAYS = eachDay({ from: '2026-01-05', to: '2026-03-01' });
const rows = DAYS.filter((day) => weekday(day) < 5)
  .flatMap((day) => Array(12).fill(day))
  .map((day, id) => {
    const tenure = random() * 100;
    const p = 0.05 + tenure / 120;
    return {
      id,
      customerId: id % 40,
      scored_at: day,
      noise: random(),
      'Plan: #1': id % 2 ? 'a' : 'b',
      tenure,
      fixed: 1,
      churn_proba: p,
      p_cat: p,
      p_dog: (1 - p) / 3,
      p_fox: (2 * (1 - p)) / 3,
      forecast: tenure * 9,
      model_version: 'v1',
      churned: Number(random() < p),
    };
  });
const COMMON = { id: 'bigint', scored_at: 'date', noise: 'double', tenure: 'double' };
const TYPES = {
  ...COMMON,
  customerId: 'bigint',
  'Plan: #1': 'varchar',
  fixed: 'integer',
  churn_proba: 'double',
  model_version: 'varchar',
};

async function drafted(request, env = {}) {
  const [warehouses, file] = [openWarehouses(), path.join(folder, 'd.yaml')];
  const { text } = await draftConfig(warehouses, { ...request, file, env, now: new Date('2026-06-01') }).finally(() =>
    warehouses.close(),
  );
  return { text, model: parseConfig(text, file, { env, webhooks: true }).models[0] };
}

test('a table gives its roles, cadence, reference and ranked features, without secrets or reasons', async () => {
  const place = await postgresPlace();
  const [predictions, labels] = [
    await place.add(TYPES, rows),
    await place.add({ id: 'bigint', churned: 'integer' }, rows),
  ];
  const env = { WAREHOUSE_URL: place.url.replace('@', ':hunter2-x@') };
  const { text, model } = await drafted({ predictions: predictions.table, labels: labels.table }, env);
  expect(model).toMatchObject({
    task: 'binary',
    cadence: 'weekdays',
    predictions: { id: ['id'], time: 'scored_at', outputs: [{ column: 'churn_proba' }], version: 'model_version' },
    labels: { label: 'churned', join: [{ prediction: 'id', label: 'id' }] },
    reference: { span: { from: '2026-01-05', to: '2026-01-25' } },
    thresholds: [],
  });
  expect(model.features[0].name).toBe('tenure');
  expect(model.features.map(({ name, type }) => `${name} ${type}`).sort()).toEqual([
    'Plan: #1 categorical',
    'noise numeric',
    'tenure numeric',
  ]);
  expect(text).toContain('"customerId" is left out: it looks like an id');
  expect(text).not.toContain('hunter2');
});

test('class scores make a multiclass model, and a forecast a regression', async () => {
  const classes = await files.add({ ...COMMON, p_cat: 'double', p_dog: 'double', p_fox: 'double' }, rows);
  expect(
    (await drafted({ predictions: classes.file })).model.predictions.outputs.map((output) => output.class),
  ).toEqual(['cat', 'dog', 'fox']);
  const amounts = await files.add({ ...COMMON, forecast: 'double' }, rows);
  expect((await drafted({ predictions: amounts.file })).model).toMatchObject({
    task: 'regression',
    predictions: { outputs: [{ column: 'forecast' }] },
  });
});

test('a stray score outside 0 to 1 does not make a regression', async () => {
  const { file } = await files.add(TYPES, rows.with(-1, { ...rows.at(-1), churn_proba: 231.5 }));
  expect((await drafted({ predictions: file })).model.task).toBe('binary');
});

const DRAWN = rows.map((row) => ({
  ...row,
  score: row.churn_proba,
  percent: 100 * row.churn_proba,
  prob_stay: 1 - row.churn_proba / 2,
  prob_churn: row.churn_proba / 2,
  prior_default_prob: row.noise,
  share_web: row.noise,
  share_app: 1 - row.noise,
  prediction: Number(row.churn_proba > 0.5),
  pred_label: Number(row.churn_proba > 0.5),
  true_label: row.churned,
  ts: Date.parse(row.scored_at),
  ds: Number(row.scored_at.replaceAll('-', '')),
  birth_date: 19_800_101 + (row.id % 28),
  uptime_ms: 1_500_000_000 + row.id,
  true_airspeed: row.tenure,
  account: 1_700_000_000 + row.id,
  reason: row.id % 40 ? 'stolen card' : 'not received',
  disputed_at: row.scored_at,
}));
const TEXTS = ['scored_at', 'disputed_at', 'reason'];
const fileOf = async (names, some = DRAWN) =>
  (
    await files.add(
      Object.fromEntries(names.split(' ').map((name) => [name, TEXTS.includes(name) ? 'varchar' : 'double'])),
      some,
    )
  ).file;

test.each([
  ['scored_at score prediction pred_label true_label tenure', 'scored_at score true_label tenure'],
  ['scored_at prob_stay prob_churn tenure', 'scored_at prob_churn - tenure'],
  ['scored_at prior_default_prob score', 'scored_at score - prior_default_prob'],
  ['scored_at share_app share_web score', 'scored_at score - share_app share_web'],
  ['account ts score', 'ts score - account'],
  ['birth_date disputed_at score', 'disputed_at score -'],
  ['scored_at score true_label uptime_ms true_airspeed', 'scored_at score true_label true_airspeed uptime_ms'],
  ['account ds score', 'ds score - account'],
])('the columns %s get the roles %s', async (names, roles) => {
  const { predictions, labels, features } = (await drafted({ predictions: await fileOf(names) })).model;
  const found = [predictions.time, predictions.outputs[0].column, labels?.label ?? '-'];
  expect([...found, ...features.map(({ name }) => name).sort()].join(' ')).toBe(roles);
});

test('a score out of 100 is no regression, and a list of disputes is a table of positives', async () => {
  await expect(
    drafted({ predictions: await fileOf('scored_at percent true_label'), score: 'percent' }),
  ).rejects.toThrow('is not a probability');
  const labels = await fileOf(
    'id disputed_at reason',
    DRAWN.filter(({ id }) => id % 20 === 0),
  );
  const { model } = await drafted({ predictions: await fileOf('id scored_at score'), labels });
  expect(model.labels).toMatchObject({ eventTime: 'disputed_at', label: undefined });
});

test('what cannot be guessed is asked for', async () => {
  const { file } = await files.add({ scored_at: 'date', tenure: 'double' }, rows);
  await expect(drafted({ predictions: file })).rejects.toThrow('Name it with --score');
  await expect(drafted({ predictions: 'ml.scores' })).rejects.toThrow('set WAREHOUSE_URL');
});

test('a version that began after the reference gets its own, and JSON kept as text gives features', async () => {
  const place = await postgresPlace();
  const history = eachDay({ from: '2026-01-05', to: '2026-05-24' }).flatMap((day) =>
    rows.slice(0, 5).map((row) => ({
      ...row,
      scored_at: day,
      model_version: day < '2026-04-13' ? 'v1' : '2',
      extra: `{"n": ${row.id}}`,
    })),
  );
  const { table } = await place.add(
    { scored_at: 'date', churn_proba: 'double', model_version: 'varchar', extra: 'varchar' },
    history,
  );
  const env = { WAREHOUSE_URL: place.url };
  const { model } = await drafted({ predictions: table }, env);
  expect(model.versionReferences).toEqual({ 2: { span: { from: '2026-04-13', to: '2026-05-03' } } });
  expect(model.features).toMatchObject([{ name: 'n', type: 'numeric', sql: "extra::jsonb->>'n'" }]);
});

test('cadence follows the gaps between batches', () => {
  const mondays = DAYS.filter((day) => weekday(day) === 0);
  expect([DAYS, mondays, ['2026-01-01', '2026-02-01', '2026-03-01']].map(guessCadence)).toEqual([
    'daily',
    'weekly',
    'monthly',
  ]);
});

test('init writes once and never overwrites; doctor accepts the draft, shows its SQL and leaves nothing', async () => {
  const { file } = await files.add(TYPES, rows);
  const cwd = fs.mkdtempSync(path.join(folder, 'user-'));
  const run = (...args) =>
    spawnSync(process.execPath, [path.resolve('dist/cli/main.js'), ...args], { cwd, env: {}, encoding: 'utf8' });
  expect(run('init', file, '--name', 'churn').status).toBe(0);
  const written = fs.readFileSync(path.join(cwd, 'driftwatch.yaml'), 'utf8');
  expect(run('init', file)).toMatchObject({ status: 2, stderr: expect.stringContaining('already exists') });
  expect(fs.readFileSync(path.join(cwd, 'driftwatch.yaml'), 'utf8')).toBe(written);
  const doctor = run('doctor', '--json', '--show-sql');
  expect(doctor).toMatchObject({ status: 0, stderr: expect.stringContaining('select version, cell') });
  expect(JSON.parse(doctor.stdout).findings).toContainEqual(
    expect.objectContaining({ topic: 'churn columns', status: 'ok' }),
  );
  expect(fs.readdirSync(cwd)).toEqual(['driftwatch.yaml']);
});
