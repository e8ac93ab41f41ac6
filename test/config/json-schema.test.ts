import { expect, test } from 'vitest';
import * as z from 'zod';
import { configSchema } from '../../src/config/schema.js';

const schema = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });

test('driftwatch.schema.json is current; "npm run schema" writes it again', async () => {
  const text = `${JSON.stringify({ title: 'Driftwatch configuration', ...schema }, null, 2)}\n`;
  await expect(text).toMatchFileSnapshot('../../driftwatch.schema.json');
});

test('editors are told the keys that a model needs, and the words that a key takes', () => {
  const model = schema.properties.models.additionalProperties;
  expect(model.required).toEqual(['owner', 'predictions', 'reference']);
  expect(model.properties.task.enum).toEqual(['binary', 'multiclass', 'regression']);
  expect(model.additionalProperties).toBe(false);
});
