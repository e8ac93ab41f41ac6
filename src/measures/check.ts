import type { CheckId, CheckTraits } from '../config/catalog.js';
import type { Day, Span } from '../days/days.js';
import type { DayProfile, Profile } from '../profile/profile.js';
import type { Scale } from '../stats/scales.js';
import type { Timeline, Track } from './timeline.js';

export const FEWEST_ROWS = 30;

/** Some days that have rows, and their sum. */
export interface Window {
  days: [Day, DayProfile][];
  profile: Profile;
}

/** One track over one span, as it was known on some day. */
export interface View extends Window {
  timeline: Timeline;
  track: Track;
  span: Span;
  /** The last day whose labels could be known. */
  matureThrough?: Day;
  isBlocked(day: Day): boolean;
}

/** A measure on one span. It knows nothing of limits or of what is usual. */
export interface Observation {
  value: number;
  /** The same measure in the reference. */
  reference?: number;
  /** The value that its history is counted from, where that is not the reference's. */
  origin?: number;
  /** What is judged, on the check's scale, where that is not simply the value. */
  level?: number;
  /** On the check's scale. */
  samplingVariance: number;
  /** The part of that which only allows for the long tail of few events. It fades as days are put together. */
  tailAllowance?: number;
  /** What a change is measured against, where that is not the value itself. */
  size?: number;
  rows?: number;
  interval?: [number, number];
  /** It breaks a hard rule, for this reason, whatever the thresholds and the history say. */
  broken?: string;
  /** No limit applies, as on a day when no batch is due. */
  exempt?: boolean;
  /** Why it does no harm, however far it has gone. A built-in limit then raises nothing. */
  harmless?: string;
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

export type Reading = Observation | Unmeasured;

export const notEvaluable = (reason: string, value?: number): Unmeasured => ({
  status: 'not_evaluable',
  reason,
  value,
});

export interface Bounds {
  above?: number;
  below?: number;
}

/** An observation, and what it is of. */
export interface Seen {
  track: Track;
  subject: string;
  /** Of its span, in days. */
  length: number;
  seen: Observation;
}

/** What a limit is being set for. */
export interface Case extends Seen {
  /** The value that was expected. */
  usual: number;
  /** Whether earlier days gave that, and not the reference as a whole. */
  hasHistory: boolean;
}

/** The threshold that applies until the user sets one. Its reach is learned, and its words are in templates/builtin.hbs. */
export interface BuiltIn {
  opensReview?: true;
  /** The nearest values at which a change matters. The limit is never tighter. */
  matters(at: Case): Bounds;
  /** A softer, fixed level, past which a value is worth a line in the digest. */
  watchAbove?: number;
  /** Values that matter on no day. They are most values of most columns, and need no look at the history. */
  isHarmless?(at: Seen): boolean;
  /** For a share. All of the rows is a breach however widely earlier days varied, unless one of them reached this. */
  habitFrom?: number;
  /** Whether a breach blocks its batch. */
  blocks?(at: Case): boolean;
  /** It is judged against the reference for ever: history only shows how far it strays. */
  anchored?: true;
  /** A slow move alerts too, once it leaves the conditions that the model is known to handle. */
  alertsOnSlowMoves?: true;
  /** It alerts on holidays and during events too. Whatever blocks always does. */
  ignoresCalendar?: true;
  /** A breach of that check on the same rows would move this one too, and is the alert. */
  explainedBy?: Check;
  /** The check whose history shows how far this one strays. */
  straysAs?: Check;
}

/** After adding one, or changing its traits, run `npm run schema`. */
export interface Check extends CheckTraits {
  id: CheckId;
  /** The lengths, in days, of the trailing spans that raise its alerts. */
  spans: number[];
  /** Where its values stray evenly. By default, as they are. */
  scale?: Scale;
  /** It covers all versions together, and has no value in the reference. */
  ofWholeModel?: true;
  /** It has a meaning for one segment. */
  bySegment?: true;
  /** Without one, a check alerts only under a threshold of the user's. */
  builtIn?: BuiltIn;
  /** By default, all that the configuration gives it. */
  subjects?(track: Track): (string | null)[];
  /** Which subjects alert when a threshold names none. By default all do. */
  alerts?(track: Track, subject: string | null): boolean;
  measure(view: View, subject: string): Reading;
}
