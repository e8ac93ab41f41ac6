import type { Model } from '../config/model.js';
import type { ColumnUse, Reading, Zones } from './engine.js';

export const zonesOf = (model: Model): Zones => ({ days: model.timezone, clock: model.predictions.timeZone });

const all = (use: ColumnUse, names: (string | undefined)[]): [string, ColumnUse][] =>
  names.flatMap((name): [string, ColumnUse][] => (name === undefined ? [] : [[name, use]]));

function outcomeUses({ labels, task }: Model): [string, ColumnUse][] {
  return [...all(task === 'regression' ? 'number' : 'label', [labels?.label]), ...all('time', [labels?.eventTime])];
}

/** Where a column has two uses, the later one holds. */
export function predictionReading(model: Model): Reading {
  const { predictions, features, labels, segments } = model;
  const plain = (type: string): string[] =>
    features.filter((feature) => feature.type === type && feature.sql === undefined).map(({ name }) => name);
  return {
    uses: [
      ...all('text', [predictions.version]),
      ...all('category', [...plain('categorical'), ...segments]),
      ...all('key', [...predictions.id, ...(labels?.join ?? []).map((key) => key.prediction)]),
      ...all('label', [predictions.decision]),
      ...outcomeUses(model),
      ...all('number', [...plain('numeric'), ...predictions.outputs.map(({ column }) => column)]),
      ...all('time', [predictions.time]),
    ],
    sql: features.flatMap(({ sql }) => sql ?? []).join('\n'),
    zones: zonesOf(model),
  };
}

export function labelReading(model: Model): Reading {
  const keys = (model.labels?.join ?? []).flatMap(({ prediction, label }) =>
    all(prediction === model.predictions.time ? 'time' : 'key', [label]),
  );
  return { uses: [...keys, ...outcomeUses(model)], sql: '', zones: zonesOf(model) };
}
