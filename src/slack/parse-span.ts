import { DateTime } from 'luxon';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { addDays, type Day, dayAt, earlier, isDay, lastCompleteDay, type Span, spanLength } from '../days/days.js';

type Unit = 'day' | 'week' | 'month' | 'quarter' | 'year';
const UNITS: Record<string, Unit> = { d: 'day', w: 'week', m: 'month', y: 'year' };

const DATE = String.raw`\d{4}-\d[\d-]*`;
const SPAN = new RegExp(
  [
    String.raw`(?:last )?(?<amount>\d+)(?<unit>[dwmy]| (?:day|week|month|year)s?)`,
    '(?<which>last|this) (?<period>week|month|quarter|year)',
    '(?<yesterday>yesterday)',
    `since (?<since>${DATE})`,
    String.raw`(?:from )?(?<from>${DATE})(?:(?: to | ?\.\. ?)(?<to>\S*))?`,
  ]
    .map((form) => `(?<=^| )${form}(?= |$)`)
    .join('|'),
  'gi',
);

const dateOf = (day: Day): DateTime => DateTime.fromISO(day, { zone: 'utc', locale: 'en' });
const around = (date: DateTime, unit: Unit): Span => ({
  from: date.startOf(unit).toISODate() as Day,
  to: date.endOf(unit).toISODate() as Day,
});

/** A day, or a whole month. */
function daysOf(word: string): Span {
  if (isDay(word)) return { from: word, to: word };
  if (isDay(`${word}-01`)) return around(dateOf(`${word}-01`), 'month');
  throw new UserError(`"${word}" is not a date. Write a span as 7d, last week or 2026-04-01 to 2026-04-30.`);
}

function spanOf(found: Record<string, string | undefined>, today: Day, complete: Day): Span {
  const { amount, unit, which, period, yesterday, since, from = '', to = from } = found;
  if (unit) {
    const length = {
      [UNITS[unit.trim().charAt(0).toLowerCase()] as Unit]: Math.min(Number(amount), LIMITS.spanDays + 1),
    };
    return { from: dateOf(addDays(complete, 1)).minus(length).toISODate() as Day, to: complete };
  }
  if (period) {
    const whole = period.toLowerCase() as Unit;
    return around(dateOf(today).minus({ [whole]: Number(which?.toLowerCase() === 'last') }), whole);
  }
  if (yesterday) return daysOf(addDays(today, -1));
  return since ? { from: daysOf(since).from, to: complete } : { from: daysOf(from).from, to: daysOf(to).to };
}

/** Takes the span out of some words, wherever it stands. A feature may be named like one, as `30d` is. */
export function takeSpan(words: string[], model: Model, now: Date): { span?: Span; words: string[] } {
  const text = words.join(' ');
  const [match, another] = [...text.matchAll(SPAN)].filter(
    ([said]) => !model.features.some(({ name }) => name === said),
  );
  if (!match) return { words };
  if (another) throw new UserError(`Give one span: either "${match[0]}" or "${another[0]}".`);
  const complete = lastCompleteDay(now, model);
  const { from, to } = spanOf(match.groups ?? {}, dayAt(now, model.timezone), complete);
  const days = isDay(from) ? spanLength({ from, to }) : 0;
  if (days < 1 || days > LIMITS.spanDays)
    throw new UserError(`A span runs forwards, for 1 to ${LIMITS.spanDays} days.`);
  if (from > complete) throw new UserError(`The last complete day is ${complete}. Ask for a span that starts by then.`);
  const rest = `${text.slice(0, match.index)} ${text.slice(match.index + match[0].length)}`;
  return { span: { from, to: earlier(to, complete) }, words: rest.split(' ').filter(Boolean) };
}
