import type { Day } from '../../days/days.js';

/** The demo's today when it starts: a Monday, so that a digest is due. */
export const OPENING_DAY: Day = '2027-01-04';

/** The last day with generated rows. */
export const LAST_DAY: Day = '2027-02-28';
