// Written by `npm run schema`, from the checks in src/measures/.
import type { Check } from './check.js';
import { js, ks, wassersteinDistance } from './features/distances.js';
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

export const ALL_CHECKS: Check[] = [
  constant,
  invalidLabels,
  labelCoverage,
  nullRate,
  range,
  rowCount,
  schema,
  scoreSum,
  unit,
  unseen,
  flaggedShare,
  meanScore,
  scoreLink,
  scoreOffset,
  scorePsi,
  joint,
  js,
  ks,
  featurePsi,
  shift,
  wassersteinDistance,
  cbpe,
  estimated,
  baseRate,
  gap,
  realised,
];
