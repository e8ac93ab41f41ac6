import { expect, test } from 'vitest';
import * as z from 'zod';
import { configSchema } from '../../src/config/schema.js';

const plain = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });
const whole = plain.properties.models.additionalProperties;

/** Any key may come from the defaults, and null removes one that does. */
const partial = ({ required, ...section }) => ({
  ...section,
  properties: Object.fromEntries(
    Object.entries(section.properties).map(([key, value]) => [
      key,
      { anyOf: [value.properties ? partial(value) : value, { type: 'null' }] },
    ]),
  ),
});
const models = (model) => ({ properties: { models: { additionalProperties: model } } });
const part = { $ref: '#/definitions/partOfModel' };
const schema = {
  ...plain,
  properties: {
    ...plain.properties,
    defaults: part,
    models: { ...plain.properties.models, additionalProperties: true },
  },
  anyOf: [models(whole), { required: ['defaults'], ...models(part) }],
  definitions: { ...plain.definitions, partOfModel: partial(whole) },
};

test('driftwatch.schema.json is current; "npm run schema" writes it again', async () => {
  const text = `${JSON.stringify({ title: 'Driftwatch configuration', ...schema }, null, 2)}\n`;
  await expect(text).toMatchFileSnapshot('../../driftwatch.schema.json');
});

test('editors are told the keys that a model needs, and the words that a key takes', () => {
  const model = schema.anyOf[0].properties.models.additionalProperties;
  expect(schema.definitions.partOfModel.required).toBeUndefined();
  expect(model.required).toEqual(['owner', 'predictions', 'reference']);
  expect(model.properties.task.enum).toEqual(['binary', 'multiclass', 'regression']);
  expect(model.additionalProperties).toBe(false);
});
