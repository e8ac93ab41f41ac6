import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { CHECK_IDS } from '../../src/config/catalog.js';
import { parseConfig } from '../../src/config/load.js';
import { configSchema } from '../../src/config/schema.js';

const PAGES = ['README.md', ...fs.readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (page) => fs.readFileSync(page, 'utf8');
const examples = PAGES.flatMap((page) =>
  [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => [page, text]),
);

const env = {
  WAREHOUSE_URL: 'postgres://reader@db.invalid/ml',
  RETRAIN_URL: 'https://ci.invalid/run',
  PAGERDUTY_KEY: 'k'.repeat(32),
  TICKETS_URL: 'https://tickets.invalid/',
  TICKETS_SECRET: 'a-secret',
  GITHUB_TOKEN: 'a-token',
  AIRFLOW_TOKEN: 'a-token',
};

/** An example is a whole configuration, some keys of a model, or a webhook. */
function completed(example) {
  if (example.models) return example;
  const model = {
    owner: 'U1',
    predictions: { file: 'scores.csv', time: 'at', score: 'p', version: 'v' },
    reference: { from: '2026-01-01', to: '2026-01-31' },
    ...(example.webhook ? { review: example } : example),
  };
  return { channel: 'C1', models: { model } };
}

test.each(examples)('example %# in %s loads', (page, text) => {
  expect(parseConfig(JSON.stringify(completed(parse(text))), page, { env, webhooks: true }).models).toHaveLength(1);
});

const keysIn = (schema) =>
  typeof schema === 'object' && schema
    ? [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)]
    : [];
const absentFrom = (page, names) => names.filter((name) => !read(page).includes(`\`${name}\``));

test('every key and every check is documented', () => {
  expect(absentFrom('docs/configuration.md', keysIn(z.toJSONSchema(configSchema, { io: 'input' })))).toEqual([]);
  expect(absentFrom('docs/checks.md', CHECK_IDS)).toEqual([]);
});
