import { CronExpressionParser } from 'cron-parser';
import { wallClock } from '../days/days.js';

/**
 * The last time at or before `now` that a cron expression names, as the wall clock in `zone` would show it.
 * Working on the wall clock means that daylight saving neither skips a slot (it is due once the clock is past it)
 * nor doubles one (the repeated hour gives the same text).
 */
export function lastSlot(expression: string, now: Date, zone: string): string {
  const justAfter = new Date(Date.parse(`${wallClock(now, zone).replace(' ', 'T')}Z`) + 500);
  // Without a seed, an H in the expression would name another time at every call.
  const slots = CronExpressionParser.parse(expression, { currentDate: justAfter, tz: 'UTC', hashSeed: expression });
  return wallClock(slots.prev().toDate(), 'UTC');
}
