import type { Day } from '../../days/days.js';

/** The demo's today when it starts: a Monday, so that a digest is due. */
export const OPENING_DAY: Day = '2027-01-04';

/** Churn has had one sound batch since its reference. */
export const BEFORE_THE_TROUBLE: Day = '2026-02-03';

/** The last day with generated rows. */
export const LAST_DAY: Day = '2027-02-28';
