import { createRequire } from 'node:module';
import path from 'node:path';
import type Holidays from 'date-holidays';
import { cached } from '../plumbing/memo.js';
import type { Occasion } from './calendar.js';
import { addDays, DAY_MS, type Day } from './days.js';

/** The library's lunar calendars hold for these years. Far outside them, its search for a new moon never ends. */
const YEARS = { first: 1970, last: 2075 };

// Loaded on first use, as it takes a tenth of a second. Its CommonJS build fails on the Chinese calendar.
function library(): typeof Holidays {
  const require = createRequire(import.meta.url);
  return require(path.join(require.resolve('date-holidays/package.json'), '../src/index.js')).default;
}

/** Every country, such as US, and then every part of one that has holidays of its own, such as US-CA. */
export function regionNames(): string[] {
  const holidays = new (library())();
  const countries = Object.keys(holidays.getCountries());
  const parts = countries.flatMap((country) =>
    Object.keys(holidays.getStates(country) ?? {}).map((state) => `${country}-${state}`),
  );
  return [...countries, ...parts];
}

function holidaysIn(region: string, year: number): Map<Day, Occasion> {
  const [country, state] = region.split('-');
  // In UTC every day has 24 hours, so a holiday's length gives its days.
  const holidays = new (library())(
    { country: country as string, state },
    { timezone: 'UTC', types: ['public', 'bank'] },
  );
  const days = new Map<Day, Occasion>();
  // One of last year's may run into this one.
  for (const { date, start, end, name } of [year - 1, year].flatMap((each) => holidays.getHolidays(each, 'en'))) {
    const [first, length] = [date.slice(0, 10), (end.getTime() - start.getTime()) / DAY_MS];
    // People work for part of a half day, so its batch is still due.
    if (length < 1 && !days.has(first)) days.set(first, { kind: 'event', name });
    for (let at = 0; at < Math.floor(length); at++) days.set(addDays(first, at), { kind: 'holiday', name });
  }
  return days;
}

const years = new Map<string, Map<Day, Occasion>>();

/** A public or bank holiday, or its substitute day. `region` is one of `regionNames`. */
export function publicHoliday(region: string, day: Day): Occasion | undefined {
  const year = Number(day.slice(0, 4));
  if (year < YEARS.first || year > YEARS.last) return undefined;
  return cached(years, `${region} ${year}`, () => holidaysIn(region, year)).get(day);
}
