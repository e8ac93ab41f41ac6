import { baseMetric } from '../config/catalog.js';
import { cached } from '../plumbing/memo.js';
import { outputBins } from '../profile/layout.js';
import type { Outcomes } from '../profile/profile.js';
import { at, total } from '../stats/arrays.js';
import { vectorTotal } from '../stats/vectors.js';
import type { ScoreTable } from './score-table.js';
import { confusionMetric, TABLE_METRICS, type TableMetric, variances } from './table-metrics.js';
import type { Measure, Scorer, TaskContext } from './task.js';

const UNDEFINED: Record<string, string> = {
  precision: 'No row was flagged, so precision is undefined.',
  specificity: 'No row is negative, so specificity is undefined.',
};
const ONE_CLASS = 'The labels hold one class only.';

const confusionAt = (outcomes: Outcomes, actual: number, predicted: number): number =>
  outcomes[`predicted ${predicted} actual ${actual}`] ?? 0;

/**
 * One class's part of a multiclass model's worth per row. Its rows that were taken for another class are priced at
 * the mean worth of such mistakes in `mistakes`.
 */
function worthOfClass(worth: number[][], actual: number, mistakes: Outcomes): TableMetric {
  const row = worth[actual] as number[];
  const counts = row.map((_, predicted) =>
    predicted === actual ? 0 : confusionAt(mistakes, actual, predicted) + 1e-9,
  );
  const missed = total(counts.map((count, predicted) => count * at(row, predicted))) / total(counts);
  return confusionMetric((tn, fp, fn, tp) => (tp * at(row, actual) + fn * missed) / (tn + fp + fn + tp));
}

const shareCorrect = confusionMetric((tn, fp, fn, tp) => tp / (tn + fp + fn + tp));

/** Metrics from one table for each output. Several outputs are classes, each against the rest. */
export function classScorer(
  { layout, classes, averaged, businessValue }: TaskContext,
  tables: ScoreTable[],
  mistakes: Outcomes,
): Scorer {
  const measure = (output: number, metric: TableMetric): Measure => {
    const table = tables[output] as ScoreTable;
    const sensitive = metric(table, outputBins(layout, output));
    return {
      value: sensitive.value,
      ...variances(table, sensitive),
      events: Math.min(vectorTotal(table.positives), vectorTotal(table.negatives)),
    };
  };
  const combined = (parts: Measure[], weight: number, overlap: number): Measure => ({
    value: weight * total(parts.map(({ value }) => value)),
    labelVariance: overlap * weight ** 2 * total(parts.map(({ labelVariance }) => labelVariance)),
    rowVariance: overlap * weight ** 2 * total(parts.map(({ rowVariance }) => rowVariance)),
    events: total(parts.map(({ events }) => events)) / parts.length,
  });

  function compute(subject: string): Measure {
    const name = baseMetric(subject);
    const metric = TABLE_METRICS[name] as TableMetric;
    if (name !== subject) return measure(classes.indexOf(subject.slice(name.length + 1)), metric);
    if (classes.length === 0) {
      if (name !== 'business_value') return measure(0, metric);
      const worth = (businessValue as number[][]).flat();
      return measure(
        0,
        confusionMetric((...cells) => total(cells.map((rows, cell) => rows * at(worth, cell))) / total(cells)),
      );
    }
    if (name === 'accuracy')
      return combined(
        classes.map((_, output) => measure(output, shareCorrect)),
        1,
        1,
      );
    if (name === 'business_value')
      return combined(
        classes.map((_, output) => measure(output, worthOfClass(businessValue as number[][], output, mistakes))),
        1,
        1,
      );
    const counted = averaged.map((output) => {
      const part = measure(output, metric);
      // A class that is never predicted has a precision of 0.
      const isMissed = name === 'precision' && part.events > 0 && !Number.isFinite(part.value);
      return isMissed ? { ...part, value: 0, labelVariance: 0, rowVariance: 0 } : part;
    });
    // One mistake counts against two classes, except in precision and recall, where each row belongs to one.
    return combined(
      counted,
      1 / counted.length,
      name === 'precision' || name === 'recall' ? 1 : classes.length / (classes.length - 1),
    );
  }

  function whyUndefined(subject: string): string {
    const absent = averaged.find((output) => vectorTotal((tables[output] as ScoreTable).positives) === 0);
    if (classes.length > 0 && absent !== undefined) return `No row is of the class "${classes[absent]}".`;
    return UNDEFINED[baseMetric(subject)] ?? ONE_CLASS;
  }

  const known = new Map<string, Measure | string>();
  return (subject) =>
    cached(known, subject, () => {
      const found = compute(subject);
      const ranks = ['roc_auc', 'average_precision'].includes(baseMetric(subject));
      return Number.isFinite(found.value) && !(ranks && found.events === 0) ? found : whyUndefined(subject);
    });
}
