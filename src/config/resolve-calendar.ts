import type { DatedOccasion } from '../days/calendar.js';
import { isDay, spanLength } from '../days/days.js';
import { regionNames } from '../days/public-holidays.js';
import { suggest } from './errors.js';
import { LIMITS } from './limits.js';
import type { Model } from './model.js';
import type { Report } from './problems.js';
import type { RawConfig } from './schema.js';

function regionFix(typed: string, known: string[]): string {
  // The United Kingdom's code is the one that people do not expect.
  const meant = typed.replace(/^UK\b/, 'GB');
  if (known.includes(meant)) return `Did you mean "${meant}"?`;
  const parts = known.filter((region) => region.startsWith(`${meant.split(/[-_ .]/)[0]}-`));
  if (parts.length > 0) return suggest(meant, parts);
  return 'Use an ISO 3166 code, such as US, US-CA, GB-ENG or DE-BY, or a day as YYYY-MM-DD.';
}

export function resolveHolidays(raws: string[], report: Report): Model['calendar'] {
  const calendar: Model['calendar'] = { regions: [], occasions: [] };
  for (const [index, raw] of raws.entries()) {
    const text = raw.trim().toUpperCase();
    if (isDay(text)) calendar.occasions.push({ kind: 'holiday', name: 'Holiday', from: text, to: text });
    else if (/^\d/.test(text))
      report([index], `cannot be "${raw}"`, 'Write a calendar day as YYYY-MM-DD, such as 2026-03-31.');
    else if (regionNames().includes(text)) calendar.regions.push(text);
    else report([index], `is "${raw}", which is not a known region`, regionFix(text, regionNames()));
  }
  return calendar;
}

export function resolveEvents(raws: RawConfig['events'], report: Report): DatedOccasion[] {
  return raws.map(({ name, from, to = from }, index) => {
    if (from > to) report([index, 'to'], 'is before "from"', 'Swap the two days.');
    if (spanLength({ from, to }) > LIMITS.eventDays)
      report([index], 'is too long', `Keep it to ${LIMITS.eventDays} days. A lasting change needs a new reference.`);
    return { kind: 'event', name, from, to };
  });
}
