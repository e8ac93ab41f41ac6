import { type Check, notEvaluable } from '../check.js';
import { subjectsFor, valuesAt } from '../columns.js';
import { shareRise } from './share-rise.js';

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
    const index = view.track.baseline.columns.get(subject) as number;
    const reading = shareRise(view, `missing ${index}`, 0.05, (profile) => [
      Math.max(0, profile.rows - valuesAt(profile, index)),
      profile.rows,
    ]);
    reading.blocks = reading.value - (reading.baseline as number) > 0.05;
    return reading;
  },
};
