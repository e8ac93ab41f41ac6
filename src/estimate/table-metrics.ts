import type { NumericBins } from '../profile/layout.js';
import { addAt, at, total } from '../stats/arrays.js';
import { averagePrecision, type Ranked, rocAuc, type Sensitive } from '../stats/ranking-metrics.js';
import { binScores, type ScoreTable, tiedBins } from './score-table.js';

/** A function of true negatives, false positives, false negatives and true positives. */
export type OfConfusion = (tn: number, fp: number, fn: number, tp: number) => number;

export type TableMetric = (table: ScoreTable, bins: NumericBins) => Sensitive;

export function confusionMetric(metric: OfConfusion): TableMetric {
  return ({ flagged, positives, negatives }) => {
    const cells: Parameters<OfConfusion> = [0, 0, 0, 0];
    flagged.forEach((isFlagged, group) => {
      addAt(cells, Number(isFlagged), at(negatives, group));
      addAt(cells, 2 + Number(isFlagged), at(positives, group));
    });
    const value = metric(...cells);
    const step = 1e-3;
    const slopes = cells.map(
      (rows, cell) => (metric(...(cells.with(cell, rows + step) as typeof cells)) - value) / step,
    );
    return {
      value,
      perPositive: flagged.map((isFlagged) => at(slopes, 2 + Number(isFlagged))),
      perNegative: flagged.map((isFlagged) => at(slopes, Number(isFlagged))),
    };
  };
}

/** Ranking ignores the decision, so a bin's flagged and unflagged rows are one group. */
function rankingMetric(metric: (ranked: Ranked, tied: boolean[]) => Sensitive): TableMetric {
  return (table, bins) => {
    const ranked: Ranked = { positives: [], negatives: [] };
    const tied: boolean[] = [];
    const ties = tiedBins(bins);
    if (table.bin.every((bin, group) => bin !== table.bin[group - 1]))
      return metric(
        table,
        table.bin.map((bin) => ties[bin] as boolean),
      );
    const places = table.bin.map((bin, group) => {
      if (bin !== table.bin[group - 1]) {
        ranked.positives.push(0);
        ranked.negatives.push(0);
        tied.push(ties[bin] as boolean);
      }
      addAt(ranked.positives, tied.length - 1, at(table.positives, group));
      addAt(ranked.negatives, tied.length - 1, at(table.negatives, group));
      return tied.length - 1;
    });
    const { value, perPositive, perNegative } = metric(ranked, tied);
    return {
      value,
      perPositive: places.map((place) => at(perPositive, place)),
      perNegative: places.map((place) => at(perNegative, place)),
    };
  };
}

const brier: TableMetric = ({ bin, positives, negatives }, bins) => {
  const rows = total(positives) + total(negatives);
  const scores = bin.map((index) => at(binScores(bins), index));
  const value =
    total(scores.map((score, group) => at(positives, group) * (1 - score) ** 2 + at(negatives, group) * score ** 2)) /
    rows;
  return {
    value,
    perPositive: scores.map((score) => ((1 - score) ** 2 - value) / rows),
    perNegative: scores.map((score) => (score ** 2 - value) / rows),
  };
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
