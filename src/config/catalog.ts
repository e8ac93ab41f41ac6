export const TASKS = ['binary', 'multiclass', 'regression'] as const;
export type TaskName = (typeof TASKS)[number];

/** What a check's subject names. A `column` is a feature or the score. */
export type SubjectKind = 'none' | 'column' | 'feature' | 'class' | 'metric';

/** Every check that a threshold can name. `share` values lie between 0 and 1. */
export const CHECKS = {
  row_count: { layer: 1, subject: 'none', share: false },
  label_coverage: { layer: 1, subject: 'none', share: true },
  invalid_labels: { layer: 1, subject: 'none', share: true },
  score_sum: { layer: 1, subject: 'none', share: true },
  schema: { layer: 1, subject: 'column', share: false },
  null_rate: { layer: 1, subject: 'column', share: true },
  range: { layer: 1, subject: 'column', share: true },
  unit: { layer: 1, subject: 'column', share: false },
  constant: { layer: 1, subject: 'column', share: true },
  unseen: { layer: 1, subject: 'column', share: true },
  mean_score: { layer: 2, subject: 'class', share: true },
  flagged_share: { layer: 2, subject: 'class', share: true },
  score_psi: { layer: 2, subject: 'class', share: false },
  score_link: { layer: 2, subject: 'none', share: true },
  score_offset: { layer: 2, subject: 'none', share: false },
  psi: { layer: 3, subject: 'feature', share: false },
  shift: { layer: 3, subject: 'feature', share: false },
  joint: { layer: 3, subject: 'feature', share: false },
  ks: { layer: 3, subject: 'feature', share: true },
  js: { layer: 3, subject: 'feature', share: true },
  wasserstein: { layer: 3, subject: 'feature', share: false },
  estimated: { layer: 4, subject: 'metric', share: true },
  cbpe: { layer: 4, subject: 'metric', share: true },
  realised: { layer: 5, subject: 'metric', share: true },
  gap: { layer: 5, subject: 'metric', share: true },
  base_rate: { layer: 5, subject: 'class', share: true },
} as const satisfies Record<string, { layer: 1 | 2 | 3 | 4 | 5; subject: SubjectKind; share: boolean }>;

export type CheckId = keyof typeof CHECKS;
export const CHECK_IDS = Object.keys(CHECKS) as [CheckId, ...CheckId[]];

// These count a part of the rows, and are shown as percentages.
const PERCENTAGES: readonly CheckId[] = [
  'null_rate',
  'range',
  'constant',
  'unseen',
  'flagged_share',
  'label_coverage',
  'invalid_labels',
  'score_sum',
];

export const isPercentage = (check: CheckId): boolean => PERCENTAGES.includes(check);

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
