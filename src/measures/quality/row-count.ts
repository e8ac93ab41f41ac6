import { isPeriodic } from '../../config/model.js';
import { eachDay } from '../../days/days.js';
import { total } from '../../stats/arrays.js';
import { LOGARITHM } from '../../stats/scales.js';
import type { Check, Observation, View } from '../check.js';
import { isMissing, isTail, rowsEver, rowsServed, usualRows } from './batches.js';

const AS_GOOD_AS_NONE = 0.1;

function measure({ timeline, span }: View): Observation {
  const days = eachDay(span);
  const value = total(days.map((day) => rowsEver(timeline, day)));
  const missing = days.filter((day) => isMissing(timeline, day));
  const usual = days.length === 1 && !isPeriodic(timeline.model.cadence) ? usualRows(timeline, span.to) : undefined;
  // Counts vary by chance more than the usual one suggests when they fall, and less than the fallen one does.
  const seen: Observation = { value, rows: value, samplingVariance: 1 / Math.sqrt(value * (usual || value)) };
  if (value === 0 && missing.length > 0)
    return { ...seen, reference: usual, broken: 'No rows arrived, and a batch was due.' };
  const batches = days.filter((day) => rowsEver(timeline, day) > 0 && !isTail(timeline, day));
  const served = total(batches.map((day) => rowsServed(timeline, day)));
  return {
    ...seen,
    // History is of the rows served in one batch.
    origin: (batches.length * value) / served,
    exempt: served === 0,
    caution: missing.length > 0 ? `No rows arrived on ${missing.join(', ')}.` : undefined,
  };
}

export const rowCount: Check = {
  id: 'row_count',
  layer: 1,
  subject: 'none',
  spans: [1],
  scale: LOGARITHM,
  ofWholeModel: true,
  builtIn: {
    matters: ({ usual, hasHistory }) => (hasHistory ? { below: 0.6 * usual, above: 2 * usual } : {}),
    blocks: ({ seen, usual, length }) => length === 1 && seen.value < AS_GOOD_AS_NONE * usual,
  },
  measure,
};
