import { additiveScale, coarseGroups, groupsBySample } from '../estimate/sample-groups.js';
import { joinSamples, scoreEffects } from '../estimate/score-effects.js';
import { memo } from '../plumbing/memo.js';
import { binMiddles } from '../profile/bins.js';
import { binCount, binsAt, outputBins } from '../profile/layout.js';
import { columnAt, type DayProfile, type Sample } from '../profile/profile.js';
import { addAt, at, total, zeros } from '../stats/arrays.js';
import { normalScores } from '../stats/normal-scores.js';
import { addInto, dot, type Vector, vectors } from '../stats/vectors.js';
import type { Baseline } from './timeline.js';

const FITTED_ROWS = 12_000;

/** Rows from days spread over all of the reference. */
const fittedSample = memo(({ layout, days }: Baseline): Sample => {
  const samples = [...days.values()].flatMap(({ sample }) => sample ?? []);
  // A step that is a multiple of 7 would take one weekday only.
  const wanted = Math.ceil(total(samples.map(({ outcome }) => outcome.length)) / FITTED_ROWS);
  const step = wanted % 7 === 0 ? wanted + 1 : wanted;
  return joinSamples(
    layout,
    samples.filter((_, index) => index % step === 0),
  );
});

/** How the score follows each sampled feature in the reference. */
export const referenceEffects = memo((baseline: Baseline, output: number) =>
  scoreEffects(baseline.layout, fittedSample(baseline), output, binMiddles(outputBins(baseline.layout, output))),
);

/** The same for the first output, on the scale where features add up. */
const additiveEffects = memo((baseline: Baseline) =>
  scoreEffects(baseline.layout, fittedSample(baseline), 0, additiveScale(baseline.layout, 0)),
);

function groupCounts({ layout, whole }: Baseline, column: number): number[] {
  const { of, count } = coarseGroups(binsAt(layout, column));
  const counts = zeros(count);
  for (const [bin, rows] of columnAt(whole, column).counts.entries()) addAt(counts, at(of, bin), rows);
  return counts;
}

/** For each sampled feature, the share of the reference that is neither missing nor in its commonest group. */
export const variedShares = memo((baseline: Baseline): number[] =>
  baseline.layout.sampled.slice(baseline.layout.outputs).map((column) => {
    const counts = groupCounts(baseline, column);
    return (total(counts) - Math.max(...counts)) / baseline.whole.rows;
  }),
);

/** Each score's rank within its day, about zero. Neither a few huge scores nor a move of all of them changes it. */
function writeRanks(bins: Int16Array, binsInAll: number, ranks: Vector): void {
  const middles = new Float64Array(binsInAll);
  let scored = 0;
  for (const bin of bins) if (bin >= 0) addAt(middles, bin, 1);
  for (let bin = 0; bin < binsInAll; bin++) {
    const rows = middles[bin] as number;
    middles[bin] = scored + rows / 2;
    scored += rows;
  }
  for (let row = 0; row < bins.length; row++)
    if ((bins[row] as number) >= 0) ranks[row] = (middles[bins[row] as number] as number) / scored - 0.5;
}

/** A number for each coarse group of each sampled feature. Categories go in the order of their effect on the score. */
const groupValues = memo((baseline: Baseline): Float64Array[] =>
  additiveEffects(baseline).map(({ column, effects }) => {
    const bins = binsAt(baseline.layout, column);
    const counts = groupCounts(baseline, column);
    const order = [...counts.keys()].slice(1);
    if (bins.type === 'categorical') order.sort((a, b) => at(effects, a) - at(effects, b));
    const scores = normalScores(order.map((group) => at(counts, group)));
    const values = new Float64Array(effects.length);
    for (const [place, group] of order.entries()) values[group] = at(counts, group) > 0 ? at(scores, place) : 0;
    return values;
  }),
);

const scoreScale = memo((layout: Baseline['layout']): Vector => additiveScale(layout, 0));

const usualScore = memo(({ layout, whole }: Baseline): number => {
  const { counts } = columnAt(whole, 0);
  return dot(counts, scoreScale(layout)) / total(counts);
});

/** The series are a constant, each sampled feature, the score that the features imply, the score's rank, and the score. */
const productSums = memo((sample: Sample, baseline: Baseline): Float64Array => {
  const { layout } = baseline;
  const groups = groupsBySample(sample, layout).slice(layout.outputs);
  const rows = sample.outcome.length;
  const series = vectors(groups.length + 4, rows);
  const [implied, ranks, scores] = series.slice(-3) as [Vector, Vector, Vector];
  series[0]?.fill(1);
  groupValues(baseline).forEach((values, feature) => {
    const group = groups[feature] as Uint8Array;
    const effects = new Float64Array(additiveEffects(baseline)[feature]?.effects as number[]);
    const own = series[feature + 1] as Vector;
    for (let row = 0; row < group.length; row++) {
      own[row] = values[group[row] as number] as number;
      implied[row] = (implied[row] as number) + (effects[group[row] as number] as number);
    }
  });
  writeRanks(sample.bins[0] as Int16Array, binCount(binsAt(layout, 0)), ranks);
  const [scale, usual] = [scoreScale(layout), usualScore(baseline)];
  for (const [row, bin] of (sample.bins[0] as Int16Array).entries())
    scores[row] = bin < 0 ? (implied[row] as number) : (scale[bin] as number) - usual;
  return new Float64Array(series.flatMap((a, first) => series.map((b, second) => (second >= first ? dot(a, b) : 0))));
});

/** Correlations within the sampled rows of some days. Features are numbered by their place among the sampled ones. */
export class Relations {
  readonly rows: number;
  private readonly size: number;
  private readonly sums: Float64Array;

  constructor(baseline: Baseline, days: Iterable<DayProfile>) {
    this.size = baseline.layout.sampled.length - baseline.layout.outputs + 4;
    this.sums = new Float64Array(this.size ** 2);
    for (const { sample } of days) if (sample) addInto(this.sums, productSums(sample, baseline));
    this.rows = at(this.sums, 0);
  }

  betweenFeatures(first: number, second: number): number {
    return this.correlation(first + 1, second + 1);
  }

  scoreWithFeatures(): number {
    return this.correlation(this.size - 3, this.size - 2);
  }

  /** What is left of the score beyond what the features imply, and the standard deviation of the score itself. */
  unexplained(): { mean: number; variance: number; deviation: number } {
    const [implied, score] = [this.size - 3, this.size - 1];
    const spread =
      this.covariance(score, score) - 2 * this.covariance(implied, score) + this.covariance(implied, implied);
    return {
      mean: (this.product(0, score) - this.product(0, implied)) / this.rows,
      variance: spread / this.rows,
      deviation: Math.sqrt(this.covariance(score, score) / this.rows),
    };
  }

  private product(a: number, b: number): number {
    return at(this.sums, Math.min(a, b) * this.size + Math.max(a, b));
  }

  private covariance(a: number, b: number): number {
    return this.product(a, b) - (this.product(0, a) * this.product(0, b)) / this.rows;
  }

  /** NaN where either series does not vary. */
  private correlation(a: number, b: number): number {
    const varies = (i: number): boolean => this.covariance(i, i) > 1e-9 * this.product(i, i);
    if (!varies(a) || !varies(b)) return Number.NaN;
    return this.covariance(a, b) / Math.sqrt(this.covariance(a, a) * this.covariance(b, b));
  }
}

export const referenceRelations = memo(
  (baseline: Baseline): Relations => new Relations(baseline, baseline.days.values()),
);

export const relationsIn = memo(
  (window: { days: [string, DayProfile][] }, baseline: Baseline): Relations =>
    new Relations(
      baseline,
      window.days.map(([, day]) => day),
    ),
);
