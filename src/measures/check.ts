import type { CheckId } from '../config/catalog.js';
import type { Day, Span } from '../days/days.js';
import type { DayProfile, Profile } from '../profile/profile.js';
import type { Timeline, Track } from './timeline.js';

export const FEWEST_ROWS = 30;

/** One track over one span, as it was known on some day. */
export interface View {
  timeline: Timeline;
  track: Track;
  span: Span;
  /** The days with rows, and their sum. */
  days: [Day, DayProfile][];
  profile: Profile;
  /** The last day whose labels could be known. */
  matureThrough?: Day;
  /** The share of the span's rows that are in blocked batches. */
  blockedShare(): number;
  isBlocked(day: Day): boolean;
}

/** A built-in limit, which needs both an effect that matters and evidence beyond chance. */
export interface Rule {
  above?: number;
  below?: number;
  watch?: number;
  /** The evidence as a share of what the rule asks for: under 1, chance could explain the value. */
  evidence: number;
}

export interface Measured {
  value: number;
  rows?: number;
  baseline?: number;
  interval?: [number, number];
  /** The distance from the baseline, in standard deviations of sampling alone. Users' thresholds go by this. */
  surprise: number;
  /** The standard error, where a value can be told from a limit as well as from the baseline. */
  error?: number;
  rule?: Rule;
  /** A breach would block the batch. */
  blocks?: boolean;
  /** Breaches whatever the thresholds say, for this reason. */
  broken?: string;
  /** No limit applies, as on a day when no batch is due. */
  exempt?: true;
  /** Makes an `ok` result a `watch`, for this reason. */
  caution?: string;
  /** Follows the reason of a result that is not `ok`. */
  detail?: string;
}

export interface Unmeasured {
  status: 'pending' | 'not_evaluable' | 'error';
  reason: string;
  value?: number;
}

export type Reading = Measured | Unmeasured;

export const notEvaluable = (reason: string, value?: number): Unmeasured => ({
  status: 'not_evaluable',
  reason,
  value,
});

export interface Check {
  id: CheckId;
  /** The lengths, in days, of the trailing spans that raise its alerts. */
  spans: number[];
  /** Its spans end on the last mature day. */
  needsMatureLabels?: true;
  /** It has a meaning for one segment. */
  bySegment?: true;
  /** The built-in threshold in words. Without one, a check alerts only under a threshold of the user's. */
  builtIn?: { limit: string; regressionLimit?: string; why: string; action: string; opensReview?: true };
  subjects(track: Track): (string | null)[];
  /** Which subjects alert when a threshold names none. By default all do. */
  alerts?(track: Track, subject: string | null): boolean;
  read(view: View, subject: string): Reading;
}
