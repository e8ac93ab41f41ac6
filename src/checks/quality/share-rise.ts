import type { Profile } from '../../profile/profile.js';
import { shareSurprise } from '../../stats/share-surprise.js';
import type { Measured, View } from '../check.js';
import { lumpiness } from '../lumpiness.js';
import { ofReference, widened } from '../variation.js';

// Quality checks run on every column every day, so they ask for far more evidence than one test would.
const EVIDENCE = 6;

/** Rows of some bad kind, out of the rows that could be. */
export type Counted = (profile: Profile) => [bad: number, of: number];

/** The rule that most quality checks share: a share of bad rows has risen by `rise`, or more where the reference varied. */
export function shareRise(view: View, key: string, rise: number, counted: Counted, referenceExtra = 0): Measured {
  const { baseline: reference } = view.track;
  const [count, rows] = counted(view.profile);
  const [referenceCount, referenceRows] = ofReference(reference, key, () => counted(reference.whole));
  const baseline = referenceRows > 0 ? (referenceCount + referenceExtra) / referenceRows : 0;
  const allowed = widened(view, key, rise, ({ profile }) => {
    const [bad, of] = counted(profile);
    return bad / of - baseline;
  });
  const surprise = referenceRows > 0 ? shareSurprise(count, rows, referenceCount + referenceExtra, referenceRows) : 0;
  // However much the reference varied, a column that goes wholly bad is caught.
  const above = baseline + Math.max(rise, Math.min(allowed, 0.9 * (1 - baseline)));
  return {
    value: count / rows,
    baseline,
    surprise: Math.abs(surprise),
    rule: { above, evidence: Math.max(0, surprise) / Math.sqrt(lumpiness(view.track)) / EVIDENCE },
  };
}
