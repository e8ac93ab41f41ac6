import { memo } from '../../plumbing/memo.js';
import { at, total } from '../../stats/arrays.js';
import { type Check, FEWEST_ROWS, notEvaluable, type Reading, type View, type Window } from '../check.js';
import { isTop } from '../columns.js';
import { short } from '../numbers.js';
import { referenceRelations, relationsIn, variedShares } from '../relations.js';
import { riseOf } from '../shares.js';
import type { Baseline, Track } from '../timeline.js';
import { featurePsi } from './psi.js';

const EFFECT = 0.2;
const KEPT = 0.5;
// The correlation of two rare flags rests on the few rows that have both.
const FEWEST_SHARED_ROWS = 10;

const sampledFeatures = memo(({ layout }: Baseline): string[] =>
  layout.sampled.slice(layout.outputs).map((column) => layout.columns[column]?.name as string),
);

interface Pair {
  features: [number, number];
  before: number;
  after: number;
}

const change = ({ before, after }: Pair): number => Math.abs(after - before);

function pairIn(window: Window, baseline: Baseline, features: [number, number]): Pair {
  return {
    features,
    before: referenceRelations(baseline).betweenFeatures(...features),
    after: relationsIn(window, baseline).betweenFeatures(...features),
  };
}

/**
 * Each feature's most changed pair. One feature attached to the wrong rows changes all its pairs, so it takes them and
 * its partners are judged without it.
 */
const blamedPairs = memo((view: View): Map<number, Pair> => {
  const { baseline } = view.track;
  const sampled = [...sampledFeatures(baseline).keys()];
  const [varied, { rows }] = [variedShares(baseline), relationsIn(view, baseline)];
  const overlap = (a: number, b: number): boolean => rows * at(varied, a) * at(varied, b) >= FEWEST_SHARED_ROWS;
  let pairs = sampled
    .flatMap((a) => sampled.flatMap((b) => (a < b && overlap(a, b) ? pairIn(view, baseline, [a, b]) : [])))
    .filter((pair) => Number.isFinite(change(pair)));
  const blamed = new Map<number, Pair>();
  const pairsOf = (feature: number, among = pairs): Pair[] =>
    among.filter(({ features }) => features.includes(feature));
  const worst = (among: Pair[]): Pair => among.reduce((a, b) => (change(b) > change(a) ? b : a));
  for (;;) {
    const changed = pairs.filter((pair) => change(pair) > EFFECT / 2);
    if (changed.length === 0) break;
    const blame = (feature: number): number => total(pairsOf(feature, changed).map(change));
    const culprit = sampled.reduce((a, b) => (blame(b) > blame(a) ? b : a));
    blamed.set(culprit, worst(pairsOf(culprit)));
    pairs = pairs.filter(({ features }) => !features.includes(culprit));
  }
  for (const feature of sampled) if (pairsOf(feature).length > 0) blamed.set(feature, worst(pairsOf(feature)));
  return blamed;
});

function measure(view: View, subject: string): Reading {
  const { baseline } = view.track;
  const names = sampledFeatures(baseline);
  const pair = blamedPairs(view).get(names.indexOf(subject));
  const { rows } = relationsIn(view, baseline);
  if (!pair || rows < FEWEST_ROWS) return notEvaluable('It has no partner to compare it with: both must vary.');
  const partner = pair.features.map((index) => names[index]).find((name) => name !== subject);
  return {
    value: change(pair),
    reference: 0,
    size: pair.after / pair.before,
    // The largest of several changes is further out than any one would be.
    samplingVariance: 1.5 * (1 / rows + 1 / referenceRelations(baseline).rows),
    detail: `Its correlation with ${partner} went from ${short(pair.before)} to ${short(pair.after)}.`,
  };
}

export const joint: Check = {
  id: 'joint',
  layer: 3,
  subject: 'feature',
  spans: [1, 7],
  builtIn: {
    // Weather makes and turns correlations. A wrong join can only take them away.
    matters: (at) => (Math.abs(at.seen.size as number) < KEPT ? riseOf(EFFECT)(at) : {}),
    explainedBy: featurePsi,
    ignoresCalendar: true,
  },
  subjects: ({ baseline }: Track) => (sampledFeatures(baseline).length > 1 ? sampledFeatures(baseline) : []),
  alerts: isTop,
  measure,
};
