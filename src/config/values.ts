import { CronExpressionParser } from 'cron-parser';
import { IANAZone } from 'luxon';
import * as z from 'zod';
import { DAY_MS, isDay } from '../days/days.js';
import { LIMITS } from './limits.js';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const DURATION = /^(\d{1,6}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$/i;

function parseDuration(text: string): number | undefined {
  const [, amount, unit] = DURATION.exec(text.trim()) ?? [];
  return unit === undefined ? undefined : Number(amount) * (UNIT_MS[unit.charAt(0).toLowerCase()] as number);
}

const textThat = (test: (text: string) => boolean, fix: string): z.ZodString =>
  z.string({ error: fix }).refine(test, fix);

export const duration = textThat((text) => {
  const ms = parseDuration(text);
  return ms !== undefined && ms <= LIMITS.spanDays * DAY_MS;
}, `Write a number and a unit, such as 30m, 6h or 60d, up to ${LIMITS.spanDays}d.`).transform(
  (text) => parseDuration(text) as number,
);

export const day = textThat(isDay, 'Write a calendar day as YYYY-MM-DD, such as 2026-03-31.');

export const timeZone = textThat(
  (zone) => zone === 'UTC' || IANAZone.isValidZone(zone),
  'Use an IANA time zone, such as Europe/London or UTC.',
);

function isCron(expression: string): boolean {
  try {
    CronExpressionParser.parse(expression, { tz: 'UTC' }).next();
    return expression.trim().split(/\s+/).length >= 5;
  } catch {
    return false;
  }
}

export const cron = textThat(isCron, 'Write a cron expression of five fields, such as "0 9 * * MON".');

const textLike = (pattern: RegExp, fix: string): z.ZodString => z.string({ error: fix }).regex(pattern, fix);

export const channelId = textLike(
  /^[CG][A-Z0-9]+$/,
  "Use the channel's id, such as C0123ML. Slack shows it at the foot of the channel's details.",
);
export const personId = textLike(
  /^[UWS][A-Z0-9]+$/,
  'Use a Slack member id, such as U012OWNER (profile, then "Copy member ID"), or a user group id, such as S012RISK.',
);

export const name = z
  .string()
  .min(1)
  .max(255)
  .refine((text) => !text.includes('\0'), 'Remove the NUL character.');

export const prose = (fix: string): z.ZodString => z.string({ error: fix }).trim().min(1, fix).max(LIMITS.textLength);

export const money = textLike(
  /^\d+(\.\d+)? ?[A-Za-z]{3}$/,
  'Write an amount and a currency, such as 40 USD.',
).transform((text) => ({ amount: Number.parseFloat(text), currency: text.slice(-3).toUpperCase() }));

/** One of a few fixed words, in any letter case. */
export function word<const Words extends readonly [string, ...string[]]>(words: Words): z.ZodType<Words[number]> {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));
}
