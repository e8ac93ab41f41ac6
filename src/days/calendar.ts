import { contains, type Day, type Span } from './days.js';
import { publicHoliday } from './public-holidays.js';

/** No batch is due on a holiday. One is due during an event. On both, drift and volume are not held against a model. */
export interface Occasion {
  kind: 'holiday' | 'event';
  name: string;
}

export type DatedOccasion = Occasion & Span;

export type Calendar = (day: Day) => Occasion | undefined;

/** A day that is both is a holiday, since that excuses more. */
export function calendarOf(regions: readonly string[], occasions: readonly DatedOccasion[]): Calendar {
  return (day) => {
    const all = [
      ...regions.flatMap((region) => publicHoliday(region, day) ?? []),
      ...occasions.filter((occasion) => contains(occasion, day)),
    ];
    const found = all.find(({ kind }) => kind === 'holiday') ?? all[0];
    return found && { kind: found.kind, name: found.name };
  };
}
