// Which words a result takes. Each answer is a part of templates/signal.hbs.
import { isJudged, isWorthWatching, type Result } from '../alerts/result.js';
import { isPercentage } from '../config/catalog.js';
import { formatValue, isPastLimit, isReadable } from './format.js';

/** How a value stands against its limit. */
export function stanceOf(result: Result): string {
  const isAbove = result.limit?.side === 'above';
  if (isPastLimit(result)) return isAbove ? 'above' : 'below';
  return isAbove ? 'within' : 'notBelow';
}

const CAVEATS: Record<string, string> = {
  planned: 'planned',
  explained: 'explained',
  moved: 'none',
  reference: 'none',
};

/** Why a value past its limit is no breach, or one inside it is not simply fine. */
export function caveatOf(result: Result): string {
  const { status, threshold, excuse } = result;
  if (status !== 'watch') return 'none';
  return CAVEATS[excuse ?? ''] ?? (!isPastLimit(result) ? 'near' : threshold ? 'chance' : 'silent');
}

/** What was expected, if that says anything: a distance from the reference is always 0 in the reference. */
export function expectationOf({ check, baseline, usual }: Result): string | undefined {
  if (check === 'gap' || baseline === undefined) return undefined;
  if (check === 'base_rate') return 'promised';
  if (!isPercentage(check) && formatValue(check, usual?.high ?? baseline) === '0') return undefined;
  return usual ? 'range' : 'level';
}

/** A value that would mean nothing to a reader is told in words. */
export function formOf(result: Result): string {
  if (isReadable(result)) return 'figure';
  if (result.status === 'ok') return 'sound';
  return result.check === 'unit' || result.check === 'constant' ? result.check : 'reason';
}

/** One word for a table. These are parts of templates/band.hbs. */
export function bandOf(result: Result): string {
  if (result.value === null) return 'unmeasured';
  if (!result.threshold) return 'silent';
  if (!isJudged(result)) return 'unjudged';
  if (result.status === 'breach' || isWorthWatching(result)) return result.status;
  if (!isPastLimit(result)) return 'ok';
  return result.excuse === 'chance' || result.excuse === 'planned' ? result.excuse : 'excused';
}
