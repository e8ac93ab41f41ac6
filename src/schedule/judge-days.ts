import { setImmediate as letOthersRun } from 'node:timers/promises';
import { keepLedger, type Ledger, type LedgerStart } from '../account/ledger.js';
import { judgeDay, learnUpTo } from '../alerts/judge.js';
import { replayDays, verdictsOver } from '../alerts/replay.js';
import type { Signal } from '../alerts/signals.js';
import type { Context } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { addDays, later, type Span } from '../days/days.js';
import { loadTimeline } from '../history/load-timeline.js';
import { byImportance, type Finding, hasKey, isOnLabels, withThresholds } from '../incidents/findings.js';
import { type Arrival, arrivalsIn } from '../incidents/versions.js';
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

async function startOf(sql: Sql, model: Model, plan: Plan, { from }: Span): Promise<LedgerStart> {
  const { before, basis, rules, labelOutage } = plan;
  const [eve] = await readVerdicts(sql, model.name, { from: addDays(from, -1), to: addDays(from, -1) });
  return {
    before: { ...before, onsets: eve?.onsets ?? before.onsets },
    thresholds: thresholdsInForce(rules),
    open: eve && withLapses(eve.signals, rules, eve),
    told: { signals: withLapses(before.findings, rules, basis), through: before.through },
    withoutLabels: labelOutage !== undefined,
  };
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
  await learnUpTo(timeline, days.from);
  const [verdicts, ended]: [PackedVerdict[], Signal[]] = [[], []];
  const blockedDays = before.blockedDays.filter((day) => day < days.from);
  let ledgerOf = (): Ledger => before;
  for (const day of keepLedger(
    timeline,
    verdictsOver(days, (day) => judgeDay(timeline, day)),
    start,
  )) {
    ended.push(...day.ended);
    verdicts.push(packVerdict(day.verdict, day.open, day.brief.onsets));
    if (day.verdict.blocked) blockedDays.push(day.verdict.day);
    ledgerOf = day.ledger;
    await letOthersRun(undefined, { signal: stopping });
  }
  const ledger = ledgerOf();
  // A day that is not complete gets no verdict, but the gate's block counts from now until a repair.
  const unfinished = plan.gated.filter(({ blocked, day }) => blocked && day > days.to);
  const open = [...replayDays(unfinished, { open: ledger.findings })].at(-1)?.open ?? ledger.findings;
  const diagnosis = unfinished.at(-1)?.diagnosis ?? ledger.diagnosis;
  const lateBy = plan.labelsLateBy ?? (days.to === before.through ? before.diagnosis?.labelsLateBy : undefined);
  return {
    ...plan,
    verdicts,
    ended: withThresholds(ended, start.thresholds).filter(({ key }) => !hasKey(open, key)),
    arrivals: arrivalsIn(timeline, days),
    progress: {
      ...ledger,
      floor,
      stamps,
      blockedDays: blockedDays.filter((day) => day >= later(floor, addDays(days.to, -REPAIR_DAYS))),
      thresholdsThrough: basisOf(rules).thresholdsThrough,
      findings: byImportance(withThresholds(open, start.thresholds)),
      diagnosis: diagnosis && { ...diagnosis, labelsLateBy: open.some(isOnLabels) ? lateBy : undefined },
      labelOutage,
    },
  };
}
