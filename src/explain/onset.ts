import { evaluate } from '../alerts/evaluate.js';
import { observe } from '../alerts/observe.js';
import type { Result } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { addDays, type Day, eachDay, later, trailing } from '../days/days.js';
import type { Check } from '../measures/check.js';
import { ALL_CHECKS } from '../measures/registry.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { PLAIN } from '../stats/scales.js';

const LOOK_BACK_DAYS = 365;
// Two weeks of usual days. What lies before them is another story, such as the same season a year ago.
const CONTRARY_EVIDENCE = 7;

/**
 * The likeliest first day of a change: the one from which the daily values, each counted against half of the breach's
 * distance from its baseline, add up to most.
 */
export function onsetOf(timeline: Timeline, track: Track, breach: Result): Day {
  const check = ALL_CHECKS.find(({ id }) => id === breach.check) as Check;
  const { to: level } = check.scale ?? PLAIN;
  const distance = level(breach.value ?? 0) - level(breach.baseline ?? 0);
  const { span: reference, ownSource } = track.baseline;
  const afterReference = reference && !ownSource && reference.to < breach.to ? addDays(reference.to, 1) : '';
  const from = [trailing(breach.to, LOOK_BACK_DAYS).from, timeline.firstDay, afterReference].reduce(later);
  const span = { from, to: breach.to };
  let [began, evidence, most] = [later(from, breach.from), 0, 0];
  for (const day of eachDay(span).reverse()) {
    if (!timeline.known.has(day)) break;
    const view = viewOf(timeline, track, { from: day, to: day }, { matureThrough: breach.to });
    // The estimate learns from labels, which makes it slow to compute for each day. Its plain form moves with it.
    const daily = check.id === 'estimated' ? (ALL_CHECKS.find(({ id }) => id === 'cbpe') as Check) : check;
    if (check.layer === 1 && check.spans[0] === 1) {
      if (evaluate(view, check, [breach.subject])[0]?.status !== 'breach') break;
      began = day;
      continue;
    }
    const seen = observe(view, daily, breach.subject);
    if ('status' in seen || !Number.isFinite(seen.value) || distance === 0) continue;
    const usual = (check.builtIn?.anchored ? seen.reference : breach.baseline) ?? 0;
    evidence += Math.min(2, ((seen.level ?? level(seen.value)) - level(usual)) / distance) - 0.5;
    if (evidence > most) [began, most] = [day, evidence];
    else if (evidence < most - CONTRARY_EVIDENCE) break;
  }
  return began;
}
