import { EMPTY_LEDGER } from '../account/ledger.js';
import type { Model } from '../config/model.js';
import { addDays, contains, type Day, earlier, lastCompleteDay, later, type Span, trailing } from '../days/days.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { batchesToLookAt } from '../store/blocked-batches.js';
import type { ModelState, Progress } from '../store/model-states.js';
import { referenceChoices } from '../store/references.js';
import type { Sql } from '../store/store.js';
import type { ThresholdVersion } from '../store/threshold-versions.js';
import { type Basis, readVerdicts } from '../store/verdicts.js';
import { type GatedBatch, lookAtBatches } from './gated-batches.js';
import { type Rechecked, recheckDays } from './recheck-days.js';
import { basisOf, changesSince, type Rules } from './rules.js';

/** What one look at a model has to judge, and why. */
export interface Plan extends Pick<Progress, 'floor' | 'stamps' | 'labelOutage'>, Pick<Rechecked, 'labelsLateBy'> {
  before: Progress;
  /** What that was judged by. */
  basis: Basis;
  rules: Rules;
  /** Absent when nothing is new and nothing has changed. */
  days?: Span;
  /** Days whose rows or labels have changed since they were judged. */
  revised: Day[];
  rulesChanged: boolean;
  gated: GatedBatch[];
}

const HISTORY_DAYS = 365;
const HISTORY_WITHOUT_PERIOD = 90;
// Two monthly batches, in case the last was missed.
const BATCH_SEARCH_DAYS = 70;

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
    ...EMPTY_LEDGER,
  };
}

async function lastBatchJudged(sql: Sql, { name }: Model, through: Day): Promise<Day | undefined> {
  const verdicts = await readVerdicts(sql, name, trailing(through, BATCH_SEARCH_DAYS));
  return verdicts.findLast(({ results }) => results.some(({ check, rows }) => check === 'row_count' && rows > 0))?.day;
}

/** Brings the profiles up to date, and finds the first day that is new or must be judged again. */
export async function planLook(
  sources: Sources,
  model: Model,
  state: ModelState | undefined,
  thresholds: ThresholdVersion[],
  options: RunOptions,
): Promise<Plan> {
  const { store } = sources;
  const { now, labelFailure } = options;
  const complete = lastCompleteDay(now, model);
  const before = state?.progress ?? firstProgress(model, complete);
  const to = later(complete, before.through);

  const batches = await batchesToLookAt(store, model.name, to);
  const suspects = batches
    .map(({ day }) => day)
    .filter((day) => contains({ from: before.floor, to: before.through }, day));
  const { stamps, labelsLateBy, revisions: changed } = await recheckDays(sources, model, before, to, suspects, options);
  const gated = await lookAtBatches(sources, model, batches, now);
  // The oldest days have no stamp left to show that they changed.
  const overturned = gated.filter(({ day, blocked, known }) => suspects.includes(day) && blocked !== known);
  const revisions = [...changed, ...overturned.map(({ day }) => ({ day, judgedOn: day }))];

  const rules = { thresholds, choices: await referenceChoices(store, model.name) };
  const basis = state?.progress
    ? { thresholdsThrough: before.thresholdsThrough, referenceChoice: state.referenceChoice }
    : basisOf(rules);
  const { reference: newReference, limits } = changesSince(rules, basis);
  const rulesChanged = newReference || limits.length > 0;

  const outage = before.labelOutage;
  const starts = [addDays(before.through, 1)];
  if (rulesChanged || gated.length > 0) starts.push(to);
  // New rules apply from the latest batch: the empty days after it would show nothing.
  if (rulesChanged && model.cadence !== 'daily')
    starts.push((await lastBatchJudged(store, model, before.through)) ?? to);
  if (outage && labelFailure === undefined) starts.push(later(before.floor, outage.replayFrom));
  const floor = newReference ? starts.reduce(earlier) : before.floor;
  const from = later(floor, [...starts, ...revisions.map(({ judgedOn }) => judgedOn)].reduce(earlier));
  const firstMissed = outage?.from ?? addDays(state?.progress?.through ?? to, 1);
  return {
    before,
    basis,
    rules,
    floor,
    stamps,
    labelsLateBy,
    labelOutage:
      labelFailure === undefined
        ? undefined
        : { message: labelFailure, from: firstMissed, replayFrom: earlier(from, outage?.replayFrom ?? from) },
    days: from <= to ? { from, to } : undefined,
    revised: [...new Set(revisions.flatMap(({ day, judgedOn }) => (judgedOn >= from ? day : [])))].sort(),
    rulesChanged,
    gated,
  };
}
