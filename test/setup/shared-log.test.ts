import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { draftConfig } from '../../src/setup/draft.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { duckDb, postgresPlace, scratchFolder } from '../warehouse/tables.js';

const folder = scratchFolder();

async function drafted(request, env = {}) {
  const [warehouses, file] = [openWarehouses(), path.join(folder, 'd.yaml')];
  const { text } = await draftConfig(warehouses, { ...request, file, env, now: new Date('2026-06-01') }).finally(() =>
    warehouses.close(),
  );
  const { models } = parseConfig(text, file, { env, webhooks: false });
  return { text, models: Object.fromEntries(models.map((model) => [model.name, model])) };
}

const featuresOf = ({ features }) => features.map(({ name, type }) => `${name} ${type}`).sort();

test('one table gives every model, without its shadow rows, and a table of positives gives each its delay', async () => {
  const place = await postgresPlace();
  await place.run(`create table log as
    select name || '-' || i || '-' || shadow as prediction_id, name as model_name, 'v' || (1 + shadow::int) as model_version,
      shadow as is_shadow, timestamptz '2026-01-05 09:00Z' + i / 20 * interval '1 day' as scored_at,
      case name when 'eta' then 90 * u when 'topic' then null else u end as score,
      case name when 'topic' then jsonb_build_object('cat', u, 'dog', (1 - u) / 3, 'fox', 2 * (1 - u) / 3) end as probabilities,
      jsonb_build_object('risk_prob', i % 9 / 9.0, left(name, 1) || '_plan', 'p' || i % 3, 'user', jsonb_build_object('age', i % 50)) as features
    from unnest(array['churn', 'o''fraud', 'eta', 'topic']) name, generate_series(0, 279) i, unnest(array[false, true]) shadow,
      lateral (select (i * 37 % 100 + 0.5::float8) / 100 as u) drawn;
    insert into log select * from log where prediction_id like '%7-false';
    create table positives as select distinct prediction_id, 1 as label,
      scored_at + (case model_name when 'churn' then 20 else 3 end) * score * interval '1 day' as happened_at
    from log where score between 0.6 and 1 and model_name in ('churn', 'o''fraud') and not is_shadow`);
  const [request, env] = [{ predictions: 'log', labels: 'positives' }, { WAREHOUSE_URL: place.url }];
  const { text, models } = await drafted(request, env);
  expect(
    Object.values(models).map(({ name, task, labels }) => [name, task, labels?.eventTime, labels?.delayDays]),
  ).toEqual([
    ['churn', 'binary', 'happened_at', 20],
    ['eta', 'regression', undefined, undefined],
    ["o'fraud", 'binary', 'happened_at', 3],
    ['topic', 'multiclass', undefined, undefined],
  ]);
  expect(models.churn.predictions).toMatchObject({
    id: ['prediction_id'],
    version: 'model_version',
    source: { where: "model_name = 'churn' and is_shadow is distinct from true" },
  });
  expect(models.topic.predictions.outputs.map((output) => output.class)).toEqual(['cat', 'dog', 'fox']);
  expect(featuresOf(models.eta)).toEqual(['age numeric', 'e_plan categorical', 'risk_prob numeric']);

  const existing = `${text.replace(/ {2}eta:\n( {4}.*\n)+/, '')}# Mondays\ndigest: 0 8 * * MON\n`;
  const added = await drafted({ ...request, existing }, env);
  expect(added.models).toEqual(models);
  expect(added.text.replace(/ {2}eta:\n( {4}.*\n)+/, '')).toBe(existing);
  await expect(drafted({ ...request, existing: text }, env)).rejects.toThrow('already exists');
});

const ROWS = `from (select range as i, (range * 37 % 100 + 0.5) / 100 as u, date '2026-01-05' + (range // 20)::int as day from range(400))`;
async function written(name, columns) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await duckDb(`copy (select ${columns} ${ROWS}) to '${file}'`);
  return file;
}

test.each([
  ["'v' || i % 2", ['pay'], 'model'],
  ["'churn_v' || i % 2", ['pay'], 'model'],
  ["if(i < 300, 'xgboost', 'lightgbm')", ['pay'], 'model'],
  ["['churn_30', 'churn_90'][i % 2 + 1]", ['churn_30', 'churn_90'], undefined],
  ["['churn_v1', 'churn_v2', 'fraud:3'][i % 3 + 1]", ['churn', 'fraud'], 'model'],
])('a model column of %s gives the models %s', async (values, names, version) => {
  const { models } = await drafted({ predictions: await written('pay.csv', `day, u as score, ${values} as model`) });
  expect(Object.values(models).map(({ name, predictions }) => [name, predictions.version])).toEqual(
    names.map((name) => [name, version]),
  );
});

test.each(['jsonl', 'parquet'])(
  'nested fields of %s take any role, and the labels are found beside it',
  async (kind) => {
    const predictions = await written(
      `${kind}/churn_scores.${kind}`,
      `i as id, {'at': day, 'mode': if(i % 5 = 0, 'shadow', 'live')} as meta, {'logit': 4 * u - 2} as response,
      {'score': i % 7, 'plan': 'p' || i % 2} as features`,
    );
    await written(`${kind}/fraud_labels.csv`, 'i as id, i % 2 as label');
    expect((await drafted({ predictions })).models.churn.labels).toBeUndefined();
    const file = await written(`${kind}/labels.csv`, 'i as id, (u > 0.5)::int as churned');
    const { text, models } = await drafted({ predictions });
    expect(models.churn).toMatchObject({
      task: 'binary',
      predictions: { time: 'at', source: { where: expect.stringContaining("is distinct from 'shadow'") } },
      labels: { label: 'churned', source: { file } },
    });
    expect(featuresOf(models.churn)).toEqual(['features_score numeric', 'plan categorical']);
    expect(text).toContain('most influence on the score first');
  },
);

test.each([
  ['i.csv', 'rank,feature,importance\n1,Age,0.7\n2,plan,-0.01\n3,absent,0.2\n'],
  ['gain.json', '{"age": 0.7, "plan": 0}'],
  ['table.json', '{"columns": ["feature", "coefficient"], "data": [["age", -0.7], ["plan", 0]]}'],
])('importances are read from %s, and a percentage becomes a probability', async (name, text) => {
  const predictions = await written(
    'pay.parquet',
    'day, 100 * u as score_pct, i % 2 as plan, i % 50 as age, i % 3 as n',
  );
  const importances = path.join(folder, name);
  fs.writeFileSync(importances, text);
  const { pay } = (await drafted({ predictions, importances })).models;
  expect(Object.fromEntries(pay.features.map((one) => [one.name, one.importance]))).toEqual({ age: 0.7, plan: 0 });
  expect(pay).toMatchObject({ task: 'binary', predictions: { source: { columns: { score: 'score_pct / 100.0' } } } });
  fs.writeFileSync(importances, text.replace(/age|plan/gi, 'f0'));
  await expect(drafted({ predictions, importances })).rejects.toThrow('is a column of the predictions');
});

test("a column of text may hold one model's amounts and another's decisions", async () => {
  const predictions = await written(
    'mixed.parquet',
    `day, ['eta', 'spam'][i % 2 + 1] as model, if(i % 2 = 1, u, null) as probability,
      if(i % 2 = 0, (90 * u)::varchar, if(u > 0.5, 'yes', 'no')) as prediction`,
  );
  expect((await drafted({ predictions })).models).toMatchObject({
    eta: { task: 'regression', predictions: { outputs: [{ column: 'prediction' }] } },
    spam: { task: 'binary', predictions: { decision: 'prediction' } },
  });
});
