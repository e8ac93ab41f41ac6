import type { CheckId } from '../config/catalog.js';
import type { Check } from './check.js';
import { distances } from './features/distances.js';
import { joint } from './features/joint.js';
import { featurePsi } from './features/psi.js';
import { shift } from './features/shift.js';
import { baseRate } from './performance/base-rate.js';
import { cbpe, estimated } from './performance/estimated.js';
import { gap } from './performance/gap.js';
import { realised } from './performance/realised.js';
import { flaggedShare } from './predictions/flagged-share.js';
import { meanScore } from './predictions/mean-score.js';
import { scoreLink } from './predictions/score-link.js';
import { scoreOffset } from './predictions/score-offset.js';
import { scorePsi } from './predictions/score-psi.js';
import { constant } from './quality/constant.js';
import { invalidLabels, labelCoverage } from './quality/labels.js';
import { nullRate } from './quality/null-rate.js';
import { range } from './quality/range.js';
import { rowCount } from './quality/row-count.js';
import { schema } from './quality/schema.js';
import { scoreSum } from './quality/score-sum.js';
import { unit } from './quality/unit.js';
import { unseen } from './quality/unseen.js';

/** What one batch's own rows can show. These decide whether it is blocked. */
export const BATCH_CHECKS: Check[] = [schema, nullRate, range, unit, constant, unseen, scoreSum];

export const LATER_CHECKS: Check[] = [
  labelCoverage,
  invalidLabels,
  meanScore,
  flaggedShare,
  scorePsi,
  scoreLink,
  scoreOffset,
  featurePsi,
  shift,
  joint,
  ...distances,
  estimated,
  cbpe,
  realised,
  gap,
  baseRate,
];

/** The row count is of the whole model, since traffic moves between versions. */
export const ALL_CHECKS: Check[] = [rowCount, ...BATCH_CHECKS, ...LATER_CHECKS];

export const needsMatureLabels = (id: CheckId): boolean =>
  LATER_CHECKS.some((check) => check.id === id && check.needsMatureLabels);
