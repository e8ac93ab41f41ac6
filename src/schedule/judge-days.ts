import { setImmediate as letOthersRun } from 'node:timers/promises';
import { judgeDay } from '../alerts/judge.js';
import { breachesOn, type ReplayedDay, type ReplayStart, replayDays, verdictsOver } from '../alerts/replay.js';
import type { Verdict } from '../alerts/result.js';
import type { Signal } from '../alerts/signals.js';
import type { Context } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { addDays, type Day, later, type Span } from '../days/days.js';
import { diagnose, movedOnBatch } from '../explain/diagnose.js';
import type { Diagnosis } from '../explain/findings.js';
import { loadTimeline } from '../history/load-timeline.js';
import { byImportance, type Finding, hasKey, isBreaching, isOnLabels, withThresholds } from '../incidents/findings.js';
import { advanceStanding } from '../incidents/standing.js';
import { type Arrival, arrivalsIn } from '../incidents/versions.js';
import type { Timeline } from '../measures/timeline.js';
import type { ModelState, Progress } from '../store/model-states.js';
import type { Sql } from '../store/store.js';
import type { ThresholdVersion } from '../store/threshold-versions.js';
import { type PackedVerdict, packVerdict, readVerdicts } from '../store/verdicts.js';
import { type Plan, planLook } from './plan-look.js';
import { REPAIR_DAYS } from './recheck-days.js';
import { basisOf, thresholdsInForce, withLapses } from './rules.js';

/** What one look at a model found. Nothing of it is stored yet. */
export interface Judged extends Plan {
  progress: Progress;
  verdicts: PackedVerdict[];
  ended: Finding[];
  arrivals: Arrival[];
}

async function startOf(sql: Sql, model: Model, plan: Plan, { from }: Span): Promise<ReplayStart> {
  const { before, basis, rules, labelOutage } = plan;
  const [eve] = await readVerdicts(sql, model.name, { from: addDays(from, -1), to: addDays(from, -1) });
  return {
    open: eve && withLapses(eve.signals, rules, eve),
    told: { signals: withLapses(before.findings, rules, basis), through: before.through },
    withoutLabels: labelOutage !== undefined,
  };
}

/** `last` is the last day that had breaches: between monthly batches, that is not the last day judged. */
function diagnosisOf(
  timeline: Timeline,
  day: Day,
  last: ReplayedDay<Verdict> | undefined,
  held: Signal[],
): Diagnosis | undefined {
  const breaches = [...(last ? breachesOn(last) : []), ...held.filter(isBreaching).map(({ latest }) => latest)];
  if (breaches.length === 0) return undefined;
  // The labels behind a held signal were read before the outage.
  const diagnosis = diagnose({ ...timeline, labelFailure: undefined }, breaches, last?.verdict.day ?? day);
  return { ...diagnosis, folded: last && movedOnBatch(last.verdict).filter((result) => !breaches.includes(result)) };
}

/** Replays the days that are new, and those from the first that has changed. */
export async function judgeDays(
  { sources, clock, stopping }: Context,
  model: Model,
  state: ModelState | undefined,
  thresholds: ThresholdVersion[],
  labelFailure?: string,
): Promise<Judged> {
  const options = { now: clock(), labelFailure };
  const plan = await planLook(sources, model, state, thresholds, options);
  const { before, days, floor, stamps, labelOutage, rules } = plan;
  if (!days) return { ...plan, progress: { ...before, stamps, labelOutage }, verdicts: [], ended: [], arrivals: [] };

  const start = await startOf(sources.store, model, plan, days);
  const timeline = await loadTimeline(sources, model, days, options);
  const [verdicts, ended]: [PackedVerdict[], Signal[]] = [[], []];
  const blockedDays = before.blockedDays.filter((day) => day < days.from);
  let { standing } = before;
  let open: Signal[] = [];
  let breached: ReplayedDay<Verdict> | undefined;
  const judged = verdictsOver(days, (day) => judgeDay(timeline, day));
  for (const replayed of replayDays(judged, start)) {
    const { verdict } = replayed;
    open = replayed.open;
    ended.push(...replayed.ended);
    verdicts.push(packVerdict(verdict, open));
    standing = advanceStanding(standing, model, verdict);
    if (verdict.blocked) blockedDays.push(verdict.day);
    if (breachesOn(replayed).length > 0) breached = replayed;
    await letOthersRun(undefined, { signal: stopping });
  }
  // A day that is not complete gets no verdict, but the gate's block counts from now until a repair.
  const unfinished = plan.gated.filter(({ blocked, day }) => blocked && day > days.to);
  open = [...replayDays(unfinished, { open })].at(-1)?.open ?? open;

  const onLabels = open.filter(isOnLabels);
  const held = labelOutage ? onLabels : [];
  const diagnosis =
    open.length > 0 &&
    (unfinished.at(-1)?.diagnosis ??
      diagnosisOf(timeline, days.to, open.length > held.length ? breached : undefined, held) ??
      before.diagnosis);
  const lateBy = plan.labelsLateBy ?? (days.to === before.through ? before.diagnosis?.labelsLateBy : undefined);
  const inForce = thresholdsInForce(rules);
  return {
    ...plan,
    verdicts,
    ended: withThresholds(ended, inForce).filter(({ key }) => !hasKey(open, key)),
    arrivals: arrivalsIn(timeline, days),
    progress: {
      floor,
      through: days.to,
      stamps,
      blockedDays: blockedDays.filter((day) => day >= later(floor, addDays(days.to, -REPAIR_DAYS))),
      thresholdsThrough: basisOf(rules).thresholdsThrough,
      findings: byImportance(withThresholds(open, inForce)),
      diagnosis: diagnosis ? { ...diagnosis, labelsLateBy: onLabels.length > 0 ? lateBy : undefined } : undefined,
      standing,
      labelOutage,
    },
  };
}
