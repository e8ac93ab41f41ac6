import { spanOfDays, type WindowUnit, windowOf } from '../days/days.js';
import { distinct, isBreaching } from '../incidents/findings.js';
import { rowsOn, type Timeline } from '../measures/timeline.js';
import type { Report } from '../messages/html/report-data.js';
import { groupsByKey } from '../plumbing/groups.js';
import { total } from '../stats/arrays.js';
import type { ChronicleDay } from './chronicle.js';

const UNITS: WindowUnit[] = ['day', 'week', 'month'];
const MOST_WINDOWS = 31;

/** The account on the last day of each of the model's windows, or of longer ones where those would be too many to read. */
export function windowsOf(timeline: Timeline, days: ChronicleDay[]): Report['windows'] {
  const splits = UNITS.slice(UNITS.indexOf(timeline.model.window)).map((unit) => [
    ...groupsByKey(days, ({ day }) => windowOf(day, unit).from).values(),
  ]);
  return (splits.find(({ length }) => length <= MOST_WINDOWS) ?? splits.at(-1) ?? []).map((own) => {
    const { health, measures } = (own.at(-1) as ChronicleDay).account;
    return {
      ...spanOfDays(own.map(({ day }) => day)),
      rows: total(own.map(({ day }) => rowsOn(timeline, day))),
      blocked: own.filter(({ blocked }) => blocked).length,
      breached: distinct(own.flatMap(({ account }) => account.findings.filter(isBreaching))).map(
        ({ latest }) => latest,
      ),
      state: health,
      measures,
    };
  });
}
