import { binOfGroup, isFlaggedGroup } from '../profile/cells.js';
import type { NumericBins } from '../profile/layout.js';
import { at } from '../stats/arrays.js';
import { averagePrecision, type Ranked, rocAuc, type Sensitive } from '../stats/ranking-metrics.js';
import { type Vector, vectorTotal } from '../stats/vectors.js';
import { binScores, type ScoreTable, tiedBins } from './score-table.js';

/** A function of true negatives, false positives, false negatives and true positives. */
export type OfConfusion = (tn: number, fp: number, fn: number, tp: number) => number;

export type TableMetric = (table: ScoreTable, bins: NumericBins) => Sensitive;

const isFlagged = (groups: Uint16Array, place: number): boolean => isFlaggedGroup(groups[place] as number);

function byDecision(groups: Uint16Array, rows: Vector): [passed: number, flagged: number] {
  let passed = 0;
  let flagged = 0;
  for (let place = 0; place < groups.length; place++) {
    if (isFlagged(groups, place)) flagged += rows[place] as number;
    else passed += rows[place] as number;
  }
  return [passed, flagged];
}

function perDecision(groups: Uint16Array, passed: number, flagged: number): Vector {
  const values = new Float64Array(groups.length);
  for (let place = 0; place < groups.length; place++) values[place] = isFlagged(groups, place) ? flagged : passed;
  return values;
}

export function confusionMetric(metric: OfConfusion): TableMetric {
  return ({ groups, positives, negatives }) => {
    const cells: Parameters<OfConfusion> = [...byDecision(groups, negatives), ...byDecision(groups, positives)];
    const value = metric(...cells);
    const step = 1e-3;
    const slopes = cells.map(
      (rows, cell) => (metric(...(cells.with(cell, rows + step) as typeof cells)) - value) / step,
    );
    return {
      value,
      perPositive: perDecision(groups, at(slopes, 2), at(slopes, 3)),
      perNegative: perDecision(groups, at(slopes, 0), at(slopes, 1)),
    };
  };
}

/** Ranking ignores the decision, so a bin's flagged and unflagged rows are one step. */
function rankingMetric(metric: (ranked: Ranked, isTied: (step: number) => boolean) => Sensitive): TableMetric {
  return (table, bins) => {
    const { groups } = table;
    const stepOf = new Uint16Array(groups.length);
    const binOfStep = new Uint16Array(groups.length);
    let steps = 0;
    for (let place = 0; place < groups.length; place++) {
      const bin = binOfGroup(groups[place] as number);
      if (steps === 0 || binOfStep[steps - 1] !== bin) binOfStep[steps++] = bin;
      stepOf[place] = steps - 1;
    }
    const ties = tiedBins(bins);
    const isTied = (step: number): boolean => ties[binOfStep[step] as number] as boolean;
    if (steps === groups.length) return metric(table, isTied);
    const pooled = (rows: Vector): Vector => {
      const sums = new Float64Array(steps);
      stepOf.forEach((step, place) => {
        sums[step] = (sums[step] as number) + (rows[place] as number);
      });
      return sums;
    };
    const spread = (slopes: Vector): Vector => new Float64Array(stepOf).map((step) => slopes[step] as number);
    const found = metric({ positives: pooled(table.positives), negatives: pooled(table.negatives) }, isTied);
    return { value: found.value, perPositive: spread(found.perPositive), perNegative: spread(found.perNegative) };
  };
}

const brier: TableMetric = ({ groups, positives, negatives }, bins) => {
  const rows = vectorTotal(positives) + vectorTotal(negatives);
  const scores = binScores(bins);
  const [perPositive, perNegative] = [new Float64Array(groups.length), new Float64Array(groups.length)];
  let value = 0;
  for (let place = 0; place < groups.length; place++) {
    const score = scores[binOfGroup(groups[place] as number)] as number;
    perPositive[place] = (1 - score) * (1 - score);
    perNegative[place] = score * score;
    value +=
      ((positives[place] as number) * (1 - score) * (1 - score) + (negatives[place] as number) * score * score) / rows;
  }
  for (let place = 0; place < groups.length; place++) {
    perPositive[place] = ((perPositive[place] as number) - value) / rows;
    perNegative[place] = ((perNegative[place] as number) - value) / rows;
  }
  return { value, perPositive, perNegative };
};

export const TABLE_METRICS: Record<string, TableMetric> = {
  roc_auc: rankingMetric(rocAuc),
  average_precision: rankingMetric(averagePrecision),
  precision: confusionMetric((_tn, fp, _fn, tp) => tp / (tp + fp)),
  recall: confusionMetric((_tn, _fp, fn, tp) => tp / (tp + fn)),
  f1: confusionMetric((_tn, fp, fn, tp) => (2 * tp) / (2 * tp + fp + fn)),
  accuracy: confusionMetric((tn, fp, fn, tp) => (tp + tn) / (tn + fp + fn + tp)),
  specificity: confusionMetric((tn, fp) => tn / (tn + fp)),
  brier,
};

/** The delta method, split into the part that comes from the labels given the scores and the part from the scores. */
export function variances(
  { positives, negatives }: ScoreTable,
  { perPositive, perNegative }: Sensitive,
): { labelVariance: number; rowVariance: number } {
  let [labelVariance, rowVariance] = [0, 0];
  for (let group = 0; group < positives.length; group++) {
    const positive = positives[group] as number;
    const negative = negatives[group] as number;
    const up = perPositive[group] as number;
    const down = perNegative[group] as number;
    labelVariance += ((positive * negative) / (positive + negative)) * (up - down) ** 2;
    rowVariance += (positive * up + negative * down) ** 2 / (positive + negative);
  }
  return { labelVariance, rowVariance };
}
