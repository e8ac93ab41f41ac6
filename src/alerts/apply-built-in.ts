import { weekday } from '../days/days.js';
import { type Expectation, expectLevel } from '../expect/expect.js';
import type { BuiltIn, Check, Seen, View } from '../measures/check.js';
import { subjectsIn } from '../measures/columns.js';
import { clamp } from '../stats/arrays.js';
import { builtInLimit, isPast, type Judgement, type Limit } from './built-in-limit.js';
import { evaluate } from './evaluate.js';
import { place, sightingOf } from './levels.js';
import { pastLevel, spelled } from './reasons.js';
import { CALM_SEVERITY, type Result } from './result.js';
import { judgeByHistory } from './signal-history.js';
import { raisesAlerts } from './thresholds.js';
import { occasionIn } from './view.js';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const USUAL_DEVIATIONS = 2;

/** What cannot alert is only described, by how it stands against the reference. */
const againstReference = (check: Check, at: Seen): Judgement =>
  builtInLimit(check, at, sightingOf(check, at.seen), expectLevel(0, Math.sqrt(at.seen.samplingVariance)));

/** Up to 1, the part of the way to the limit. Past it, the change in effects that matter, which no span's length alters. */
function severityOf(level: number, limit: Limit, valueAt: (level: number) => number): number {
  const partOf = (whole: number): number =>
    (valueAt(level) - valueAt(limit.from)) / (valueAt(whole) - valueAt(limit.from));
  if (!isPast(level, limit)) return clamp(partOf(limit.at) || 0, 0, 1);
  const effects = partOf(limit.matters);
  return Number.isFinite(effects) ? clamp(effects, 1, 1e6) : 1 + valueAt(level);
}

function usualOf(
  { recent: { centre, spread }, cycle, knownRange, lowest, highest }: Expectation,
  { against }: Limit,
  result: Result,
  valueAt: (level: number) => number,
): Result['usual'] {
  if (against === 'reference') return undefined;
  const reach = USUAL_DEVIATIONS * spread.usual;
  const [low, high] =
    against === 'known'
      ? knownRange
      : [Math.max(centre - reach, Math.min(lowest, centre)), Math.min(centre + reach, Math.max(highest, centre))];
  const byWeekday = result.from === result.to && Math.abs(cycle) > spread.usual;
  return { low: valueAt(low), high: valueAt(high), on: byWeekday ? WEEKDAYS[weekday(result.to)] : undefined };
}

function usually(result: Result): string {
  const { usual, baseline } = result;
  if (!usual)
    return baseline === undefined || result.check === 'gap'
      ? ''
      : ` The reference leads one to expect ${spelled(result, baseline)}.`;
  return ` It is usually ${spelled(result, usual.low)} to ${spelled(result, usual.high)}${usual.on ? ` on a ${usual.on}` : ''}.`;
}

/** Why a value past its limit raises nothing, if so. */
function excuseFor(
  check: Check,
  view: View,
  { seen }: Seen,
  limit: Limit,
): Pick<Result, 'excuse' | 'reason'> | undefined {
  const { ignoresCalendar, explainedBy } = check.builtIn as BuiltIn;
  const occasion = ignoresCalendar || (limit.blocks && !check.ofWholeModel) ? undefined : occasionIn(view);
  if (occasion) return { excuse: 'planned', reason: `that was planned for: ${occasion.name}` };
  if (seen.harmless) return { excuse: 'moved', reason: seen.harmless };
  if (!explainedBy) return undefined;
  const subjects = subjectsIn(view.track, explainedBy).filter((subject) =>
    raisesAlerts(view.track, explainedBy, subject),
  );
  const cause = evaluate(view, explainedBy, subjects).find(
    ({ status, excuse }) => status === 'breach' || excuse === 'planned',
  );
  return cause && { excuse: 'explained', reason: `the drift in ${cause.subject} explains it` };
}

/** Sets the limit that this measure's own history gives, and how the value stands against it. */
export function applyBuiltIn(result: Result, check: Check, view: View, at: Seen, alerts: boolean): void {
  const builtIn = check.builtIn as BuiltIn;
  if (builtIn.isHarmless?.(at) || (!alerts && check.subject === 'metric')) return;
  const judged = alerts ? judgeByHistory(check, view, at.subject, at.seen) : againstReference(check, at);
  if (!judged || !Number.isFinite(judged.limit.at)) return;
  const { expected, limit } = judged;
  const { level: whole, valueAt, levelAt } = place(check, at.seen);
  // For drift, the span as a whole and most of its days must both be past the limit.
  const level = check.layer === 1 ? whole : limit.side * Math.min(limit.side * whole, limit.side * judged.level);
  const side = limit.side > 0 ? 'above' : 'below';
  const severity = severityOf(level, limit, valueAt);
  result.limit = { side, value: valueAt(limit.at) };
  result.severity = at.seen.harmless ? 0 : severity;
  if (alerts && limit.against !== 'reference') result.baseline = valueAt(limit.from);
  const watch = (reason: string, excuse?: Result['excuse']): void => {
    Object.assign(result, { status: 'watch', reason, excuse });
  };

  const past = (): string => pastLevel(result, side, 'limit', valueAt(limit.at));
  if (isPast(level, limit)) {
    const excused = alerts ? excuseFor(check, view, at, limit) : undefined;
    if (excused)
      Object.assign(result, {
        severity: 0,
        status: 'watch',
        excuse: excused.excuse,
        reason: `${past()}, but ${excused.reason}.`,
      });
    else if (!alerts) watch(`${past()}.`);
    else {
      result.usual = usualOf(expected, limit, result, valueAt);
      Object.assign(result, { status: 'breach', reason: `${past()}.${usually(result)}` });
      if (limit.blocks) result.blocks = true;
    }
    return;
  }
  if (!check.ofWholeModel && limit.side * (at.seen.value - result.limit.value) > 0) {
    watch(`${past()}, but ${isPast(whole, limit) ? 'a few days account for' : 'chance could explain'} it.`, 'chance');
    return;
  }

  const isPastWatch = builtIn.watchAbove !== undefined && level > levelAt(builtIn.watchAbove);
  const [low, high] = expected.referenceRange;
  const isReal = Math.max(low - level, level - high) > USUAL_DEVIATIONS * Math.sqrt(at.seen.samplingVariance);
  if (check.ofWholeModel || !(limit.hasMoved || isPastWatch) || !isReal || occasionIn(view)) return;
  const moved = `It is ${spelled(result, at.seen.value)}, against ${spelled(result, at.seen.reference ?? 0)} in the reference`;
  if (builtIn.anchored) {
    if (severity >= CALM_SEVERITY && !at.seen.harmless) watch(`${moved}, and near its limit.`);
  } else if (check.layer === 1) watch(`${moved}, which has come about slowly.`, 'moved');
  else if (limit.isKnown && alerts) watch(`${moved}, inside conditions that the model is known to handle.`, 'moved');
  else watch(`${moved}.`);
}
