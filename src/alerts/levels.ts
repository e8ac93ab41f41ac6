import type { Check, Observation } from '../measures/check.js';
import { PLAIN } from '../stats/scales.js';

/** An observation's level, counted from its reference, and the way back to values. */
export interface Placed {
  level: number;
  valueAt(level: number): number;
  levelAt(value: number): number;
}

export function place({ scale = PLAIN }: Check, { value, level, reference, origin = reference }: Observation): Placed {
  const zero = origin === undefined ? 0 : scale.to(origin);
  return {
    level: (level ?? scale.to(value)) - zero,
    valueAt: (at) => scale.from(at + zero),
    levelAt: (at) => scale.to(at) - zero,
  };
}

/** A span as it is judged. */
export interface Sighting {
  seen: Observation;
  level: number;
  samplingVariance: number;
  /** The calendar's part of the level, where that comes from its days. */
  cycle?: number;
  /** The part of its days' variance that is not sampling. */
  shared?: number;
}

export const sightingOf = (check: Check, seen: Observation): Sighting => ({
  seen,
  level: place(check, seen).level,
  samplingVariance: seen.samplingVariance,
});
