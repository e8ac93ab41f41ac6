import type { Expectation } from '../expect/expect.js';
import type { Spread } from '../expect/spread.js';
import type { Bounds, BuiltIn, Case, Check, Seen } from '../measures/check.js';
import { deviationsNeeded } from './budget.js';
import { place, type Sighting } from './levels.js';

const FEWEST_LESSONS = 3;
const NEARLY_ALL = 0.999;
// A further span passes the furthest known one by chance. This part of the way from the reference allows for it.
const BEYOND_KNOWN = 0.5;
// Where days share their weather, the worst storm is still to come: this much more variance allows for it.
const STORMS = { inDay: 1.5, inSpan: 0.8 };

type Side = 1 | -1;

/** Where a built-in limit lies for one observation, in levels. */
export interface Limit {
  side: Side;
  /** What the distance to the limit is counted from. */
  from: number;
  /** Infinite where this check has no limit. */
  at: number;
  /** The nearest level that would matter, had the days never strayed. */
  matters: number;
  /** `recent` for a sudden change, `known` for having left known conditions, `reference` for a fixed comparison. */
  against: 'recent' | 'known' | 'reference';
  /** It is further from the recent level than chance and the least effect that matters allow. */
  isSudden: boolean;
  /** It lies far enough from the reference to matter, whatever is usual by now. */
  hasMoved: boolean;
  /** It is no further out than the conditions that the model is known to handle. */
  isKnown: boolean;
  blocks: boolean;
}

export interface Judgement {
  level: number;
  expected: Expectation;
  limit: Limit;
}

export const isPast = (level: number, { side, at }: Limit): boolean => side * (level - at) > 0;

/** The part of the way to the limit that a level has gone. */
const progress = (level: number, { from, at }: Limit): number => (level - from) / (at - from) || 0;

/**
 * A limit needs an effect that matters and a surprise that the false-alert budget cannot explain. Drift must also take
 * the model out of the conditions that it is known to handle.
 */
export function builtInLimit(
  check: Check,
  at: Omit<Seen, 'seen'>,
  sighting: Sighting,
  expected: Expectation,
): Judgement {
  const builtIn = check.builtIn as BuiltIn;
  const [{ track, subject, length }, { seen, level, shared: sharedByDay = 0 }] = [at, sighting];
  const { recent, known, cycle, knownRange, lessons, highest } = expected;
  const { valueAt, levelAt } = place(check, seen);
  const isQuality = check.layer === 1;
  const hasHistory = lessons >= FEWEST_LESSONS;
  const caseAt = (usual: number): Case => ({ track, subject, length, seen, usual: valueAt(usual), hasHistory });
  const [nearRecent, nearReference] = [builtIn.matters(caseAt(recent.centre)), builtIn.matters(caseAt(cycle))];
  const deviations = deviationsNeeded(track, check, length);
  const storms = isQuality ? 0 : STORMS[length === 1 ? 'inDay' : 'inSpan'];
  const byChance = ({ tail, shared }: Spread): number =>
    deviations * tail * Math.sqrt(1 + storms * Math.max(shared, sharedByDay) ** 3);

  /** Every level in here is counted towards `side`. */
  function limitOn(side: Side): Limit {
    const effect = ({ above, below }: Bounds, from: number): number => {
      const bound = side > 0 ? above : below;
      return bound === undefined ? Number.POSITIVE_INFINITY : Math.max(0, side * (levelAt(bound) - from));
    };
    const [value, centre, reference] = [side * level, side * recent.centre, side * cycle];
    const [furthestKnown, knownReach] = [
      side * knownRange[side > 0 ? 1 : 0],
      side * known.centre + byChance(known.spread),
    ];
    const matters = effect(nearReference, cycle);
    const reach = Math.max(effect(nearRecent, recent.centre), byChance(recent.spread));
    const unknown = Math.max(reference + matters, knownReach);
    const limit = (against: Limit['against'], from: number, at: number): Limit => ({
      side,
      from: side * from,
      at: side * at,
      matters: side * (from + (against === 'recent' ? effect(nearRecent, recent.centre) : matters)),
      against,
      isSudden: Math.abs(value - centre) > reach,
      hasMoved: (isQuality ? Math.min(value, centre) : value) > reference + matters,
      isKnown: value <= Math.max(knownReach, furthestKnown),
      blocks: false,
    });
    // Its usual level counts for as much as the least change that matters, and for no more, however slowly it came.
    const held = Math.min(unknown, reference + matters + byChance(known.spread));
    if (builtIn.anchored) return limit('reference', reference, held);
    if (isQuality) return limit('recent', centre, centre + reach);
    const sudden = Math.max(centre + reach, furthestKnown);
    const slow = Math.max(unknown, furthestKnown + BEYOND_KNOWN * (unknown - reference));
    return builtIn.alertsOnSlowMoves && slow < sudden
      ? limit('known', reference, slow)
      : limit('recent', centre, sudden);
  }

  const [above, below] = [limitOn(1), limitOn(-1)];
  if (builtIn.habitFrom !== undefined && valueAt(highest) < builtIn.habitFrom) {
    const sampled = recent.centre + deviations * Math.sqrt(seen.samplingVariance);
    above.at = Math.min(above.at, Math.max(sampled, levelAt(NEARLY_ALL)));
  }
  const isAbove =
    !Number.isFinite(below.at) || (Number.isFinite(above.at) && progress(level, above) >= progress(level, below));
  const limit = isAbove ? above : below;
  limit.blocks = isPast(level, limit) && (builtIn.blocks?.(caseAt(recent.centre)) ?? false);
  return { level, expected, limit };
}
