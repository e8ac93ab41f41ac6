import { type Check, notEvaluable, type View } from '../check.js';
import { subjectsFor, valuesAt } from '../columns.js';
import { referenceWindows } from '../variation.js';
import { shareRise } from './share-rise.js';

const RISE = 0.05;

/** A column that is nearly always empty cannot rise by five points, and can still die. */
function allowedRise({ track: { baseline }, profile }: View, index: number): number {
  const usualValues = valuesAt(baseline.whole, index);
  if (valuesAt(profile, index) > 0 || usualValues === 0) return RISE;
  const wasEverEmpty = referenceWindows(baseline, 1).some((day) => valuesAt(day.profile, index) === 0);
  return wasEverEmpty ? RISE : Math.min(RISE, (0.5 * usualValues) / baseline.whole.rows);
}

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
    const reading = shareRise(view, `missing ${index}`, allowedRise(view, index), (profile) => ({
      sum: Math.max(0, profile.rows - valuesAt(profile, index)),
      rows: profile.rows,
    }));
    reading.blocks = reading.value - (reading.baseline as number) > RISE;
    return reading;
  },
};
