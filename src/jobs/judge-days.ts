import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { diagnose, movedOnBatch } from '../checks/diagnose.js';
import { judgeDay } from '../checks/judge.js';
import { type Result, signalKey } from '../checks/result.js';
import type { Model } from '../config/model.js';
import { byImportance, type Finding, hasKey, isBlocking } from '../incidents/findings.js';
import { advanceSignals, type Signal } from '../incidents/signals.js';
import { advanceStanding, NO_STANDING } from '../incidents/standing.js';
import { loadTimeline } from '../monitor/load-timeline.js';
import { addDays, type Day, eachDay, earlier, lastCompleteDay, later } from '../profile/days.js';
import { batchesToLookAt } from '../store/blocked-batches.js';
import type { ModelState, Progress } from '../store/model-states.js';
import { type ReferenceChoice, referenceChoices } from '../store/references.js';
import { latestVersions, type ThresholdVersion } from '../store/threshold-versions.js';
import { type PackedVerdict, packVerdict, readVerdicts } from '../store/verdicts.js';
import type { Context } from './context.js';
import { type GatedBatch, lookAtBatches } from './gated-batches.js';
import { REPAIR_DAYS, recheckDays } from './recheck-days.js';

/** What one look at a model found. Nothing of it is stored yet. */
export interface Judged {
  progress: Progress;
  verdicts: PackedVerdict[];
  revised: Day[];
  rulesChanged: boolean;
  /** Signals that started on a new day and have already recovered. */
  passed: Finding[];
  /** Every choice of reference so far, oldest first. */
  choices: ReferenceChoice[];
  gated: GatedBatch[];
  /** What the gate found in earlier batches, which no incident shows as blocked. */
  untold: Finding[];
}

const HISTORY_DAYS = 365;
const HISTORY_WITHOUT_PERIOD = 90;

function firstProgress({ reference }: Model, target: Day): Progress {
  const start =
    reference.span && !reference.source ? addDays(reference.span.to, 1) : addDays(target, 1 - HISTORY_WITHOUT_PERIOD);
  const floor = earlier(target, later(start, addDays(target, 1 - HISTORY_DAYS)));
  return {
    floor,
    through: addDays(floor, -1),
    stamps: {},
    blockedDays: [],
    thresholdsThrough: 0,
    findings: [],
    standing: NO_STANDING,
  };
}

/** A signal lapses with the threshold or the reference that raised it, and must breach afresh under the new one. */
function survivors(signals: Signal[], thresholds: ThresholdVersion[], choices: ReferenceChoice[]): Signal[] {
  return signals.filter(
    ({ breach }) =>
      !thresholds.some(({ threshold }) => threshold === breach.threshold) &&
      !choices.some(({ version }) => version === (breach.version ?? '')),
  );
}

/** A signal that breaches straight on under new rules is the same breach, and no ground for another review. */
const withAges = (signals: Signal[], before: Signal[]): Signal[] =>
  signals.map((signal) => ({ ...signal, since: before.find(({ key }) => key === signal.key)?.since ?? signal.since }));

/** Judges the days that are new, and again from the first that has changed. */
export async function judgeDays(
  context: Context,
  model: Model,
  state: ModelState | undefined,
  history: ThresholdVersion[],
): Promise<Judged> {
  const { sources, stopping } = context;
  const now = context.clock();
  const complete = lastCompleteDay(now, model);
  const before = state?.progress ?? firstProgress(model, complete);
  const target = later(complete, before.through);
  const batches = await batchesToLookAt(sources.store, model.name, target);
  const suspects = batches.map(({ day }) => day).filter((day) => day >= before.floor && day <= before.through);
  const { stamps, revised: changed } = await recheckDays(sources, model, before, target, suspects, now);
  const gated = await lookAtBatches(sources, model, batches, now);
  // The oldest days have no stamp left to show that they changed.
  const overturned = gated.filter(({ day, blocked, known }) => suspects.includes(day) && blocked !== known);
  const revised = [...new Set([...changed, ...overturned.map(({ day }) => day)])].sort();

  const choices = await referenceChoices(sources.store, model.name);
  const newChoices = state?.progress ? choices.filter(({ id }) => id > state.referenceChoice) : [];
  const newThresholds = state?.progress ? history.filter(({ id }) => id > before.thresholdsThrough) : [];
  const rulesChanged = newChoices.length + newThresholds.length > 0;
  const next = addDays(before.through, 1);
  const floor = newChoices.length > 0 ? earlier(next, target) : before.floor;
  const from = later(floor, revised[0] ?? (rulesChanged || gated.length > 0 ? earlier(next, target) : next));
  if (from > target)
    return {
      progress: { ...before, stamps },
      verdicts: [],
      revised: [],
      rulesChanged,
      passed: [],
      choices,
      gated,
      untold: [],
    };

  const eve = addDays(from, -1);
  const [stored] = await readVerdicts(sources.store, model.name, { from: eve, to: eve });
  // Judging a day again starts from the signals of its eve, less any that lapsed under later rules.
  let signals = survivors(
    stored?.signals ?? [],
    history.filter(({ id }) => id > (stored?.thresholdsThrough ?? 0)),
    choices.filter(({ id }) => id > (stored?.referenceChoice ?? 0)),
  );
  const timeline = await loadTimeline(sources, model, { from, to: target }, { now });
  const versions = latestVersions(history);
  const findingOf = (signal: Signal): Finding => {
    const { definition, version = 0 } = versions.get(signal.breach.threshold ?? '') ?? {};
    return {
      ...signal,
      threshold: definition ? { ...definition, version } : undefined,
    };
  };

  const judged: Omit<Judged, 'progress' | 'untold'> = {
    verdicts: [],
    revised: revised.filter((day) => day >= from),
    rulesChanged,
    passed: [],
    choices,
    gated,
  };
  const isUnheardOf = ({ key, since }: Signal): boolean =>
    since > before.through && !before.findings.some((told) => told.key === key && told.since === since);
  const blockedDays = before.blockedDays.filter((day) => day < from);
  let { standing, diagnosis } = before;
  // Of the last day that had any: between monthly batches, that is not the last day judged.
  let breached: { breaches: Result[]; folded: Result[] } | undefined;
  for (const day of eachDay({ from, to: target })) {
    await yieldToOthers(undefined, { signal: stopping });
    const verdict = judgeDay(timeline, day);
    const changes = advanceSignals(signals, verdict);
    signals = day === from ? withAges(changes.open, stored?.signals ?? []) : changes.open;
    standing = advanceStanding(standing, model, verdict);
    judged.verdicts.push(packVerdict(verdict, signals));
    judged.passed.push(...changes.recovered.filter(isUnheardOf).map(findingOf));
    if (verdict.blocked) blockedDays.push(day);
    const isOpen = (result: Result): boolean => hasKey(signals, signalKey(result));
    const breaches = verdict.results.filter((result) => result.status === 'breach' && isOpen(result));
    const folded = movedOnBatch(verdict).filter((result) => !isOpen(result));
    if (breaches.length > 0) breached = { breaches, folded };
  }
  if (breached && signals.length > 0)
    diagnosis = { ...diagnose(timeline, breached.breaches, target), folded: breached.folded };
  // A day that is not complete gets no verdict, but its block counts from now until a repair.
  for (const batch of gated.filter(({ day, blocked }) => blocked && day > target)) {
    signals = advanceSignals(signals, batch).open;
    diagnosis = batch.diagnosis;
  }
  const untold = gated
    .filter(({ day, known }) => !known && (day <= before.through || !state?.progress))
    .flatMap((batch) => advanceSignals([], batch).started)
    .filter(({ key, since }) => !signals.some((open) => open.key === key && open.since <= since && isBlocking(open)));
  const progress: Progress = {
    floor,
    through: target,
    stamps,
    blockedDays: blockedDays.filter((day) => day >= later(floor, addDays(target, -REPAIR_DAYS))),
    thresholdsThrough: history.at(-1)?.id ?? 0,
    findings: byImportance(signals.map(findingOf)),
    diagnosis: signals.length > 0 ? diagnosis : undefined,
    standing,
  };
  return { ...judged, progress, untold: untold.map(findingOf) };
}
