import type { Result, SignalName } from '../alerts/result.js';
import type { DatedSpan, Day, Span } from '../days/days.js';

/** A part of a column's range, or a category, whose share of the rows changed. */
export interface Move {
  /** Such as "above 95", "from 10 to 20", "equal to 0" or a quoted category. It may hold warehouse text: escape it. */
  where: string;
  before: number;
  after: number;
}

/** One feature over one span, as `psi` shows it. */
export interface FeatureDrift {
  feature: string;
  /** Among the features that raise drift alerts. */
  top: boolean;
  psi: Result;
  /** `null_rate` and `js`, and for numbers `ks` and `wasserstein`. */
  beside: Result[];
  moves: Move[];
}

export type Failure = 'broken_data' | 'input_drift' | 'prediction_drift' | 'concept_drift';

export interface Diagnosis {
  failure: Failure;
  /** The breaching result that the diagnosis rests on. */
  because: Result;
  /** The likeliest first day of the change, which can be before the first alert. */
  began: Day;
  /** Estimated or realised performance is past its limit too. */
  harms?: boolean;
  moved: { feature: string; psi: number; moves: Move[]; period?: DatedSpan }[];
  /** What else breached on a blocked batch, and opened no signal. */
  folded?: Result[];
  /** The inputs that best explain a moved score, with the part of the move that each accounts for. */
  drivers: { feature: string; share: number }[];
  /** The segment that holds most of the change, if one does. */
  segment?: { column: string; value: string; share: number };
  /** What was spent on flagged rows from `began` on. */
  spend?: { flagged: number; amount: number; currency: string };
  /** The last day whose labels are mature. Concept drift after it cannot be seen yet. Absent without labels. */
  labelledThrough?: Day;
  /** Labels are coming this many days after their delay, so the latest are incomplete. */
  labelsLateBy?: number;
  /** The user gave no importances, so the top features were ranked from the reference. */
  rankedByUs: boolean;
}

export interface Alert {
  date: Day;
  check: Result['check'];
  subject: string | null;
  version?: string;
  segment?: Result['segment'];
  reason: string;
  /** It was already open when the span began, so `date` is only the span's first day. */
  carriedIn?: true;
}

/** An incident or a review that the bot would have opened, if nobody had answered any. */
export interface WouldOpen {
  date: Day;
  /** What it looked like when it opened. */
  kind?: Failure;
  /** The likeliest first day of the trouble. */
  began?: Day;
  signals: SignalName[];
  /** At the span's end. */
  status: 'open' | 'resolved' | 'expired' | 'withdrawn';
  ended?: Day;
}

export interface Backtest {
  span: Span;
  results: Result[];
  /** The signals that started in the span. */
  alerts: Alert[];
  /** Those that were already open when it began. */
  carried: Alert[];
  incidents: WouldOpen[];
  reviews: WouldOpen[];
  blocked: Day[];
}
