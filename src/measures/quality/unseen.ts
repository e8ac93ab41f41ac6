import type { CategoryBins } from '../../profile/layout.js';
import { columnAt } from '../../profile/profile.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, isTop, reading, subjectsFor, valuesAt } from '../columns.js';
import { shareRise, unlessByChance } from './share-rise.js';

function read(view: View, subject: string, compared: Compared<CategoryBins>): Measured {
  const { index, bins, current, reference } = compared;
  // New values turn up about as often as the reference had values that it saw only once (Good and Turing).
  const seenOnce = reference.counts.slice(0, -1).filter((count) => count === 1).length;
  const rise = isTop(view.track, subject) ? 0.05 : 0.25;
  const measured = shareRise(
    view,
    `unseen ${index}`,
    rise,
    (profile) => ({
      sum: columnAt(profile, index).counts[bins.levels.length] as number,
      rows: valuesAt(profile, index),
    }),
    seenOnce,
  );
  const detail = current.example === undefined ? undefined : `One such value is "${current.example}".`;
  return { ...unlessByChance(view, compared, measured), detail };
}

export const unseen: Check = {
  id: 'unseen',
  spans: [1],
  builtIn: {
    limit: 'Values outside the reference are up 5 points (25 for a minor feature)',
    why: 'The model has learned nothing about a new category, and a respelled one looks new to it.',
    action: 'Check whether a value was renamed upstream. If it is really new, plan to cover it in the next training.',
  },
  subjects: subjectsFor('unseen'),
  read: (view, subject) => reading<CategoryBins>(view, subject, (compared) => read(view, subject, compared), 1),
};
