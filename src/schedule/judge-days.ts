import type { Context } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { addDays, type Day, later } from '../days/days.js';
import { loadTimeline } from '../history/load-timeline.js';
import { byImportance, type Finding, isBlocking } from '../incidents/findings.js';
import { advanceSignals, type Signal } from '../incidents/signals.js';
import { needsMatureLabels } from '../measures/registry.js';
import type { ModelState, Progress } from '../store/model-states.js';
import type { ReferenceChoice } from '../store/references.js';
import { latestVersions, type ThresholdVersion } from '../store/threshold-versions.js';
import { type PackedVerdict, readVerdicts, type StoredVerdict } from '../store/verdicts.js';
import type { GatedBatch } from './gated-batches.js';
import { type Plan, planLook } from './plan-look.js';
import { REPAIR_DAYS } from './recheck-days.js';
import { type Replayed, replayDays } from './replay-days.js';

/** What one look at a model found. Nothing of it is stored yet. */
export interface Judged extends Pick<Plan, 'revised' | 'rulesChanged' | 'choices' | 'gated'> {
  progress: Progress;
  verdicts: PackedVerdict[];
  /** Signals that started on a new day and have already recovered. */
  passed: Finding[];
  /** What the gate found in earlier batches, which no incident shows as blocked. */
  untold: Finding[];
}

/** A signal lapses with the threshold or the reference that raised it, and must breach afresh under the new one. */
function survivors(eve: StoredVerdict, history: ThresholdVersion[], choices: ReferenceChoice[]): Signal[] {
  return eve.signals.filter(
    ({ breach }) =>
      !history.some(({ id, threshold }) => id > eve.thresholdsThrough && threshold === breach.threshold) &&
      !choices.some(({ id, version }) => id > eve.referenceChoice && version === (breach.version ?? '')),
  );
}

/** A day that is not complete gets no verdict, but its block counts from now until a repair. */
function withHeldBatch(replayed: Replayed, batch: GatedBatch): Replayed {
  return { ...replayed, open: advanceSignals(replayed.open, batch).open, diagnosis: batch.diagnosis };
}

/** What blocked some batches, less what an open signal has been blocking since. */
function untoldIn(batches: GatedBatch[], open: Signal[]): Signal[] {
  return batches
    .flatMap((batch) => advanceSignals([], batch).started)
    .filter(({ key, since }) => !open.some((one) => one.key === key && one.since <= since && isBlocking(one)));
}

function withThresholds(signals: Signal[], history: ThresholdVersion[]): Finding[] {
  const versions = latestVersions(history);
  return signals.map((signal) => {
    const { definition, version = 0 } = versions.get(signal.breach.threshold ?? '') ?? {};
    return { ...signal, threshold: definition ? { ...definition, version } : undefined };
  });
}

/** Judges the days that are new, and again from the first that has changed. */
export async function judgeDays(
  { sources, clock, stopping }: Context,
  model: Model,
  state: ModelState | undefined,
  history: ThresholdVersion[],
  labelFailure?: string,
): Promise<Judged> {
  const options = { now: clock(), labelFailure };
  const { before, days, floor, stamps, labelOutage, labelsLateBy, ...causes } = await planLook(
    sources,
    model,
    state,
    history,
    options,
  );
  if (!days) return { ...causes, progress: { ...before, stamps, labelOutage }, verdicts: [], passed: [], untold: [] };

  const dayBefore = addDays(days.from, -1);
  const [eve] = await readVerdicts(sources.store, model.name, { from: dayBefore, to: dayBefore });
  // A signal on labels cannot start again without them, so it is held as it stands and takes no part in the replay.
  const isHeld = ({ breach }: Signal): boolean => labelOutage !== undefined && needsMatureLabels(breach.check);
  const held = before.findings.filter(isHeld);
  const start = {
    open: eve ? survivors(eve, history, causes.choices).filter((signal) => !isHeld(signal)) : [],
    standing: before.standing,
    diagnosis: before.diagnosis,
    openOnEve: eve?.signals ?? [],
    held,
    told: causes.revised.length > 0 && !causes.rulesChanged ? before.findings.filter((signal) => !isHeld(signal)) : [],
  };
  const timeline = await loadTimeline(sources, model, days, options);
  let replayed = await replayDays(timeline, days, start, stopping);
  for (const batch of causes.gated) if (batch.blocked && batch.day > days.to) replayed = withHeldBatch(replayed, batch);

  const { open, recovered, standing, diagnosis, verdicts } = replayed;
  const firstUnseen = ({ breach }: Signal): Day =>
    (needsMatureLabels(breach.check) && before.labelOutage?.from) || addDays(before.through, 1);
  const isUnheardOf = (signal: Signal): boolean =>
    signal.since >= firstUnseen(signal) &&
    !before.findings.some((told) => told.key === signal.key && told.since === signal.since);
  const oldBatches = causes.gated.filter(({ day, known }) => !known && (day <= before.through || !state?.progress));
  const blockedDays = [...before.blockedDays.filter((day) => day < days.from), ...replayed.blockedDays];
  const lateBy = labelsLateBy ?? (days.to === before.through ? before.diagnosis?.labelsLateBy : undefined);
  const isOnLabels = open.some(({ breach }) => needsMatureLabels(breach.check));
  return {
    ...causes,
    verdicts,
    passed: withThresholds(recovered.filter(isUnheardOf), history),
    untold: withThresholds(untoldIn(oldBatches, open), history),
    progress: {
      floor,
      through: days.to,
      stamps,
      blockedDays: blockedDays.filter((day) => day >= later(floor, addDays(days.to, -REPAIR_DAYS))),
      thresholdsThrough: history.at(-1)?.id ?? 0,
      findings: byImportance([...withThresholds(open, history), ...held]),
      diagnosis:
        open.length + held.length > 0
          ? diagnosis && { ...diagnosis, labelsLateBy: isOnLabels ? lateBy : undefined }
          : undefined,
      standing,
      labelOutage,
    },
  };
}
