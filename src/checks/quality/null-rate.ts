import { type Check, notEvaluable } from '../check.js';
import { subjectsFor, valuesAt } from '../columns.js';
import { shareRise } from './share-rise.js';

const RISE = 0.05;

export const nullRate: Check = {
  id: 'null_rate',
  spans: [1],
  bySegment: true,
  builtIn: {
    limit: 'Up 5 points on the reference',
    why: 'A jump in missing values nearly always comes from a broken join or feed, and the model scores those rows on a guess.',
    action: 'Hold the batch, fix the source and score it again. Do not retrain.',
  },
  subjects: subjectsFor('null_rate'),
  read(view, subject) {
    if (view.profile.lost.includes(subject)) return notEvaluable('The source no longer has this column.', 1);
    const { columns, whole } = view.track.baseline;
    const index = columns.get(subject) as number;
    // A column that is nearly always empty cannot rise by five points, and can still die.
    const rise = Math.min(RISE, (0.9 * valuesAt(whole, index)) / whole.rows || RISE);
    const reading = shareRise(view, `missing ${index}`, rise, (profile) => [
      Math.max(0, profile.rows - valuesAt(profile, index)),
      profile.rows,
    ]);
    reading.blocks = reading.value - (reading.baseline as number) > RISE;
    return reading;
  },
};
