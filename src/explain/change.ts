import type { View } from '../measures/check.js';
import { compare } from '../measures/columns.js';
import { at, shares } from '../stats/arrays.js';

/** How an input differs from the reference, in terms that need no statistics. */
export interface Change {
  feature: string;
  way: 'higher' | 'lower' | 'commoner' | 'new' | 'otherwise';
  /** The category that gained most. It is warehouse text: escape it. */
  category?: string;
  /** Means, or that category's share of the rows. Absent for a sensitive feature. */
  before?: number;
  after?: number;
}

// How much likelier a current row must be to lie above a reference row than below it, or the reverse.
const CLEAR_LEAN = 0.05;

export function changeOf(view: View, feature: string): Change | undefined {
  const configured = view.track.model.features.find(({ name }) => name === feature);
  if (!configured) return undefined;
  const { bins, reference, current, values, referenceValues } = compare(view, feature);
  if (values === 0 || referenceValues === 0) return undefined;
  if (configured.sensitive) return { feature, way: 'otherwise' };
  const [before, after] = [shares(Array.from(reference.counts)), shares(Array.from(current.counts))];

  if (bins.type === 'categorical') {
    const gains = after.map((share, bin) => share - at(before, bin));
    const bin = gains.indexOf(Math.max(...gains));
    const category = bins.levels[bin]?.name;
    return {
      feature,
      way: category === undefined ? 'new' : 'commoner',
      category,
      before: before[bin],
      after: after[bin],
    };
  }
  let [below, lean] = [0, 0];
  before.forEach((share, bin) => {
    lean += at(after, bin) * (2 * below + share - 1);
    below += share;
  });
  const means = { before: reference.sum / referenceValues, after: current.sum / values };
  const isClear = Math.sign(means.after - means.before) * lean > CLEAR_LEAN;
  return { feature, way: isClear ? (lean > 0 ? 'higher' : 'lower') : 'otherwise', ...means };
}
