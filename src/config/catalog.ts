import { CHECK_TRAITS } from './check-traits.js';

export const TASKS = ['binary', 'multiclass', 'regression'] as const;
export type TaskName = (typeof TASKS)[number];

/** What a check's subject names. A `column` is a feature or the score. */
export type SubjectKind = 'none' | 'column' | 'feature' | 'class' | 'metric';

/** What the configuration and the messages need to know of a check, without loading it. */
export interface CheckTraits {
  layer: 1 | 2 | 3 | 4 | 5;
  subject: SubjectKind;
  /** Both lie between 0 and 1. A percentage counts a part of the rows, and is shown as one. */
  unit?: 'share' | 'percentage';
  /** The only type of column, and the only tasks, that it applies to. */
  columnType?: 'numeric' | 'categorical';
  tasks?: readonly TaskName[];
  /** Its spans end on the last mature day. */
  needsMatureLabels?: true;
}

export type CheckId = keyof typeof CHECK_TRAITS;

/** Every check that a threshold can name. */
export const CHECKS: Record<CheckId, CheckTraits> = CHECK_TRAITS;
export const CHECK_IDS = Object.keys(CHECKS) as [CheckId, ...CheckId[]];

export const isPercentage = (check: CheckId): boolean => CHECKS[check].unit === 'percentage';

const CLASSIFICATION_METRICS = [
  'roc_auc',
  'average_precision',
  'precision',
  'recall',
  'f1',
  'accuracy',
  'specificity',
  'brier',
] as const;

/** The first metric of each task is its headline: the one that alerts by default and leads the digest. */
export const METRICS = {
  binary: CLASSIFICATION_METRICS,
  multiclass: CLASSIFICATION_METRICS,
  regression: ['mae', 'rmse', 'mape', 'bias'],
} as const satisfies Record<TaskName, readonly string[]>;

export const LOWER_IS_BETTER: readonly string[] = ['brier', 'mae', 'rmse', 'mape'];

/** The subject under which a model's single score, or a regression's prediction, is checked as a column. */
export const SCORE = 'score';

export const scoreSubject = (className: string | null): string =>
  className === null ? SCORE : `${SCORE}:${className}`;
export const classMetric = (metric: string, className: string): string => `${metric}:${className}`;
export const baseMetric = (subject: string): string => subject.split(':')[0] as string;
