import { DateTime } from 'luxon';
import type { Result } from '../alerts/result.js';
import { baseMetric, type CheckId, isPercentage } from '../config/catalog.js';
import type { DatedSpan, Day } from '../days/days.js';

// A rare event's mean score, or a prediction in large units, is lost in three decimals.
const OF_ANY_SCALE: readonly CheckId[] = ['mean_score', 'base_rate', 'estimated', 'cbpe', 'realised'];
const NOISE = 1e-9;

const formatter = (options: Intl.NumberFormatOptions): ((value: number) => string) =>
  new Intl.NumberFormat('en', options).format;
const threeDigits = formatter({ maximumSignificantDigits: 3 });
const threeDecimals = formatter({ maximumFractionDigits: 3 });
const whole = formatter({ maximumFractionDigits: 0 });
const tenthsOfPercent = formatter({ style: 'percent', maximumFractionDigits: 1 });

export const NO_VALUE = '–';

export function formatNumber(value: number | null | undefined): string {
  if (value === null || value === undefined) return NO_VALUE;
  if (Math.abs(value) >= 100) return whole(value);
  return Math.abs(value) >= 1 ? threeDigits(value) : threeDecimals(Math.abs(value) < 5e-4 ? 0 : value);
}

export const formatPercent = (share: number | null | undefined): string =>
  share === null || share === undefined ? NO_VALUE : tenthsOfPercent(share);

export function formatValue(check: CheckId, value: number | null | undefined): string {
  if (isPercentage(check)) return formatPercent(value);
  const size = Math.abs(value ?? 0);
  return OF_ANY_SCALE.includes(check) && size > NOISE && size < 0.1
    ? threeDigits(value as number)
    : formatNumber(value);
}

/** With more digits when that is what it takes to tell a value from its limit. */
export function formatApart(check: CheckId, value: number, other: number | undefined): string {
  if (value === other || formatValue(check, value) !== formatValue(check, other)) return formatValue(check, value);
  return formatter({ style: isPercentage(check) ? 'percent' : 'decimal', maximumSignificantDigits: 5 })(value);
}

/** Whether a result's value says more than its reason does. "Lost column is 1" does not. */
export const isReadable = ({ check, value }: Result): boolean =>
  value !== null && !['schema', 'unit', 'constant'].includes(check) && !(check === 'row_count' && value === 0);

/** A value can be past its limit and still be no breach, where chance could explain it. */
export const isPastLimit = ({ value, limit }: Result): boolean =>
  value !== null && limit !== undefined && (limit.side === 'above' ? value > limit.value : value < limit.value);

const METRIC_NAMES: Record<string, string> = {
  roc_auc: 'AUC',
  f1: 'F1',
  brier: 'Brier score',
  mae: 'MAE',
  rmse: 'RMSE',
  mape: 'MAPE',
};

export function formatMetric(subject: string): string {
  const metric = baseMetric(subject);
  const ofClass = subject.slice(metric.length + 1);
  return `${METRIC_NAMES[metric] ?? metric.replaceAll('_', ' ')}${ofClass && ` (${ofClass})`}`;
}

export const formatMoney = ({ amount, currency }: { amount: number; currency: string }): string =>
  formatter({ style: 'currency', currency, maximumFractionDigits: 0 })(amount);

const dayAs = (day: Day, pattern: string): string =>
  DateTime.fromISO(day, { zone: 'utc', locale: 'en' }).toFormat(pattern);

export const formatDay = (day: Day): string => dayAs(day, 'd MMM');
export const formatDate = (day: Day): string => dayAs(day, 'd MMM yyyy');

export const formatMonth = (day: Day): string => dayAs(day, 'MMM yyyy');

export function formatSpan(span: DatedSpan): string {
  const { from, to } = span.batches ?? span;
  if (span.batches?.monthly) return [...new Set([from, to].map(formatMonth))].join(' – ');
  if (from === to) return formatDay(to);
  if (from.slice(0, 4) !== to.slice(0, 4)) return `${formatDate(from)} – ${formatDate(to)}`;
  return from.slice(0, 7) === to.slice(0, 7)
    ? `${dayAs(from, 'd')}–${formatDay(to)}`
    : `${formatDay(from)} – ${formatDay(to)}`;
}

/** Never leaves half of a surrogate pair. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
