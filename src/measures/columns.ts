import { classesOf, type Model } from '../config/model.js';
import { subjectsOf, whyUnused } from '../config/resolve-thresholds.js';
import { memo } from '../plumbing/memo.js';
import { type Bins, binsAt } from '../profile/layout.js';
import { type ColumnProfile, columnAt, type Profile } from '../profile/profile.js';
import { vectorTotal } from '../stats/vectors.js';
import { type Check, FEWEST_ROWS, notEvaluable, type Reading, type Unmeasured, type View } from './check.js';
import type { Track } from './timeline.js';

/** One column in the span and in the reference. */
export interface Compared<Kind extends Bins = Bins> {
  index: number;
  bins: Kind;
  current: ColumnProfile;
  reference: ColumnProfile;
  /** How many values are not missing. */
  values: number;
  referenceValues: number;
}

export const valuesIn = (column: ColumnProfile): number => vectorTotal(column.counts);

export const valuesAt = (profile: Profile, index: number): number => valuesIn(columnAt(profile, index));

export function compare<Kind extends Bins>(
  { track: { baseline }, profile }: View,
  column: string | number,
): Compared<Kind> {
  const index = typeof column === 'number' ? column : (baseline.columns.get(column) as number);
  const [current, reference] = [columnAt(profile, index), columnAt(baseline.whole, index)];
  return {
    index,
    bins: binsAt(baseline.layout, index) as Kind,
    current,
    reference,
    values: valuesIn(current),
    referenceValues: valuesIn(reference),
  };
}

function whyNotComparable({ values, referenceValues }: Compared, fewest: number): Unmeasured | undefined {
  if (referenceValues === 0) return notEvaluable('The reference has no values for it.');
  if (values === 0) return notEvaluable('It has no values in this span.');
  return values < fewest ? notEvaluable(`It has ${values} values in this span, and needs ${fewest}.`) : undefined;
}

/** Reads a column that has enough values on both sides. */
export function reading<Kind extends Bins>(
  view: View,
  column: string | number,
  read: (compared: Compared<Kind>) => Reading,
  fewest = FEWEST_ROWS,
): Reading {
  const compared = compare<Kind>(view, column);
  return whyNotComparable(compared, fewest) ?? read(compared);
}

const configured = memo((model: Model, { id, subject, layer }: Check): (string | null)[] => {
  // A model without labels is told that it has no performance checks, and not that it lacks every label.
  if (id !== 'schema' && layer < 4 && whyUnused(model, id)) return [];
  if (subject === 'class') return model.predictions.outputs.map((output) => output.class);
  return subject === 'none' ? [null] : subjectsOf(model, id);
});

/** What a check measures. A binary or regression model's one output has no name. */
export const subjectsIn = (track: Track, check: Check): (string | null)[] =>
  check.subjects?.(track) ?? configured(track.model, check);

export const isTop = (track: Track, subject: string | null): boolean => track.top.includes(subject as string);

export const outputOf = ({ model }: Track, subject: string | null): number =>
  Math.max(0, classesOf(model).indexOf(subject as string));
