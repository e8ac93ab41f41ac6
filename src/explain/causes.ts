import { place } from '../alerts/levels.js';
import { observe } from '../alerts/observe.js';
import type { Result } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { coarseGroups } from '../estimate/sample-groups.js';
import type { Check, Observation, View } from '../measures/check.js';
import { valuesAt } from '../measures/columns.js';
import { ALL_CHECKS } from '../measures/registry.js';
import { referenceEffects } from '../measures/relations.js';
import { segmentTracks } from '../measures/timeline.js';
import { binsAt } from '../profile/layout.js';
import { columnAt, type Profile } from '../profile/profile.js';
import { at, total } from '../stats/arrays.js';
import type { Diagnosis } from './findings.js';

const MOST_DRIVERS = 3;

/** The inputs that explain a moved score, by what their own shifts would do to it in the reference. */
export function driversOf({ track: { baseline }, profile }: View, output: number): Diagnosis['drivers'] {
  const { layout, whole } = baseline;
  const mean = (of: Profile): number => columnAt(of, output).sum / valuesAt(of, output);
  const moved = mean(profile) - mean(whole);
  return referenceEffects(baseline, output)
    .map(({ column, effects }) => {
      const groups = coarseGroups(binsAt(layout, column)).of;
      const effect = (of: Profile): number => {
        const present = total(columnAt(of, column).counts.map((count, bin) => count * at(effects, at(groups, bin))));
        return (present + (of.rows - valuesAt(of, column)) * at(effects, 0)) / of.rows;
      };
      return {
        feature: layout.columns[column]?.name as string,
        share: Math.min(1, (effect(profile) - effect(whole)) / moved),
      };
    })
    .filter(({ share }) => share >= 0.1)
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_DRIVERS);
}

const BEYOND_CHANCE = 3;

/** The standard error of a change, from that of its level. */
function errorOf(check: Check, seen: Observation): number {
  const { level, valueAt } = place(check, seen);
  const step = Math.sqrt(seen.samplingVariance);
  return (valueAt(level + step) - valueAt(level - step)) / 2;
}

/** The segment that holds most of a change, and more of it than its rows and chance explain. */
export function segmentOf({ timeline, track, span, profile }: View, breach: Result): Diagnosis['segment'] {
  if (breach.segment) return { ...breach.segment, share: 1 };
  const id = breach.check === 'estimated' ? 'cbpe' : breach.check;
  const check = ALL_CHECKS.find((candidate) => candidate.id === id) as Check;
  if (!check.bySegment) return undefined;
  const direction = Math.sign((breach.value ?? 0) - (breach.baseline ?? 0));
  const candidates = track.model.segments.flatMap((column) => {
    const parts = segmentTracks(track, column).map((part) => {
      const view = viewOf(timeline, part, span, { matureThrough: span.to });
      const seen = observe(view, check, breach.subject);
      const segment = part.segment as NonNullable<typeof part.segment>;
      if ('status' in seen) return { segment, rows: view.profile.rows, error: 0, amount: 0 };
      const [change, rows] = [
        direction * (seen.value - (seen.reference ?? seen.value)),
        seen.rows ?? view.profile.rows,
      ];
      return { segment, rows, error: errorOf(check, seen), amount: Math.max(0, change || 0) * rows };
    });
    const whole = total(parts.map(({ amount }) => amount));
    return parts.flatMap(({ segment, rows, amount, error }) => {
      const others = profile.rows - rows;
      const lead = amount / rows - (whole - amount) / others;
      if (!(lead > BEYOND_CHANCE * error * Math.sqrt(1 + rows / others))) return [];
      return { ...segment, share: amount / whole, excess: amount / whole - rows / profile.rows };
    });
  });
  const [best] = candidates
    .filter(({ share, excess }) => share >= 0.6 && excess >= 0.2)
    .sort((a, b) => b.excess - a.excess);
  return best && { column: best.column, value: best.value, share: best.share };
}
