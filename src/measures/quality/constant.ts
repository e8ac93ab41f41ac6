import { columnAt } from '../../profile/profile.js';
import { at } from '../../stats/arrays.js';
import type { Vector } from '../../stats/vectors.js';
import type { Check, Reading, View } from '../check.js';
import { type Compared, reading, subjectsFor, valuesIn } from '../columns.js';
import { isDayLevel, mayBeNewByChance } from '../day-level.js';
import { lumpiness } from '../lumpiness.js';
import { ofReference, referenceWindows } from '../variation.js';

const CHANCE = 1e-6;
const NEARLY_CONSTANT = 0.9;

function largest(counts: Vector): number {
  let most = 0;
  for (let bin = 0; bin < counts.length; bin++) if ((counts[bin] as number) > most) most = counts[bin] as number;
  return most;
}

function read(view: View, compared: Compared): Reading {
  const { index, bins, current, reference, values, referenceValues } = compared;
  const { baseline } = view.track;
  const usual = ofReference(baseline, `largest ${index}`, () => largest(reference.counts) / referenceValues);
  const value = largest(current.counts) / values;
  if (current.constant === undefined)
    return { value, baseline: usual, surprise: value > usual ? Number.POSITIVE_INFINITY : 0 };

  const bin = current.counts.findIndex(Boolean);
  const days = baseline.span ? referenceWindows(baseline, 1).map(({ profile }) => columnAt(profile, index)) : [];
  // The last bin of a category holds many values, so its share says nothing of this one.
  const isLumped = bins.type === 'categorical' && bin === bins.levels.length;
  const shares = [reference, ...days].map((column) =>
    isLumped && column.constant === undefined ? 0 : at(column.counts, bin) / valuesIn(column),
  );
  const wasNearly = shares.some((share) => share > NEARLY_CONSTANT);
  const evidence = ((values / lumpiness(view.track)) * Math.log(at(shares, 0) || CHANCE)) / Math.log(CHANCE);
  const isZeroed = bins.type === 'numeric' && current.constant === 0 && !mayBeNewByChance(baseline, compared);
  return {
    value,
    baseline: Math.min(usual, NEARLY_CONSTANT),
    surprise: 3 * evidence,
    blocks: !wasNearly,
    exempt: shares.includes(1) || (isDayLevel(baseline, index) && !isZeroed) || undefined,
    rule: { above: 0.999, evidence },
    detail: 'Every row has the same value.',
  };
}

export const constant: Check = {
  id: 'constant',
  spans: [1],
  builtIn: {
    limit: 'Every row has one value, which no day of the reference had',
    why: 'A column that stops varying has been filled with a default, and the model has lost what it told.',
    action: 'Hold the batch, repair the column upstream and score it again. Do not retrain.',
  },
  subjects: subjectsFor('constant'),
  read: (view, subject) => reading(view, subject, (compared) => read(view, compared)),
};
