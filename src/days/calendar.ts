import type { Day } from './days.js';

/** No batch is due on a holiday. One is due during an event. On both, drift and volume are not held against a model. */
export interface Occasion {
  kind: 'holiday' | 'event';
  name: string;
}

export type Calendar = (day: Day) => Occasion | undefined;

export const ORDINARY_DAYS: Calendar = () => undefined;
