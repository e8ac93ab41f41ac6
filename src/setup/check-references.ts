import { headlineMetric, type Model, type ReferenceSpec } from '../config/model.js';
import { type Day, lastCompleteDay } from '../days/days.js';
import { matureThrough } from '../history/shape.js';
import { valuesAt } from '../measures/columns.js';
import { short } from '../measures/numbers.js';
import { measureOr, standingOf } from '../measures/performance/standing.js';
import { flaggedRows } from '../measures/predictions/flagged-share.js';
import { newBaseline, newTrack, type Track } from '../measures/timeline.js';
import { type BuiltReference, buildReferences } from '../references/build-reference.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { count, examine, type Finding, fail, ok, warn } from './finding.js';

const SMALL_REFERENCE = 1000;
// A model in production is better than chance and short of perfect. Outside this, a column is in the wrong role.
const LIKELY_AUC = { from: 0.53, to: 0.9995 };

function checkPerformance(track: Track): Finding[] {
  const { model } = track;
  const standing = standingOf(track);
  if (!standing) return [];
  const metric = headlineMetric(model);
  const value = measureOr(standing.realised(metric))?.value;
  if (value === undefined) {
    const fix = 'Check labels.label and labels.positive, or lengthen the reference.';
    const finding = track.baseline.whole.rows < SMALL_REFERENCE ? warn : fail;
    return [finding('reference', `Its labels are all of one class, so performance cannot be measured. ${fix}`)];
  }
  const text = `Its ${metric} is ${short(value)}.`;
  if (metric !== 'roc_auc' || (value >= LIKELY_AUC.from && value <= LIKELY_AUC.to)) return [ok('reference', text)];
  const doubt =
    value > LIKELY_AUC.to
      ? 'That is perfect. Check that labels.label is the real outcome, and not the prediction.'
      : 'That is no better than chance. Check that "score" is the probability of the positive class.';
  return [warn('reference', `${text} ${doubt}`)];
}

function checkColumns({ model, baseline: { whole, columns } }: Track): Finding[] {
  const empty = model.features.filter(({ name }) => valuesAt(whole, columns.get(name) as number) === 0);
  const findings = empty.map(({ name }) =>
    warn(
      'reference',
      `It has no values of "${name}", so that feature's drift cannot be judged. Choose a later period.`,
    ),
  );
  if (model.task === 'binary' && [0, valuesAt(whole, 0)].includes(flaggedRows(whole, 0))) {
    const flagged = flaggedRows(whole, 0) === 0 ? 'None of its rows is' : 'All its rows are';
    const key = model.predictions.decision ? 'prediction' : 'cutoff';
    findings.push(warn('reference', `${flagged} flagged, so precision and recall mean nothing. Check "${key}".`));
  }
  return findings;
}

function checkBuilt(model: Model, { version, layout, days }: BuiltReference, mature: Day | undefined): Finding[] {
  const trackOf = (some: BuiltReference['days']): Track =>
    newTrack(model, newBaseline(layout, some, { ownSource: false }), new Map());
  const track = trackOf(days);
  const { rows } = track.baseline.whole;
  const text = `It has ${count(rows)} rows.`;
  return [
    rows < SMALL_REFERENCE
      ? warn('reference', `${text} So few hide small changes. Lengthen it.`)
      : ok('reference', text),
    ...checkColumns(track),
    ...checkPerformance(trackOf(new Map([...days].filter(([day]) => mature !== undefined && day <= mature)))),
  ].map((finding) => (version ? { ...finding, topic: `reference of version ${version}` } : finding));
}

/** Builds each configured reference without storing it. `current` are the versions that have recent rows. */
export async function checkReferences(
  warehouses: Warehouses,
  model: Model,
  current: string[],
  now: Date,
): Promise<Finding[]> {
  const specs: [string | undefined, ReferenceSpec][] = [
    [undefined, model.reference],
    ...Object.entries(model.versionReferences),
  ];
  const findings: Finding[] = [];
  const covered = new Set<string>();
  for (const [version, spec] of specs) {
    const check = async (): Promise<Finding[]> => {
      const options = { now, version, matureThrough: model.labels && lastCompleteDay(now, model) };
      const built = await buildReferences(warehouses, model, spec, options);
      for (const one of built) covered.add(one.version);
      return built.flatMap((one) => checkBuilt(model, one, matureThrough(model, { now })));
    };
    findings.push(...(await examine('reference', check)));
  }
  const without = covered.size > 0 ? current.filter((version) => !covered.has(version)) : [];
  return [
    ...findings,
    ...without.map((version) => ok('reference', `Version "${version}" inherits that of the version before it.`)),
  ];
}
