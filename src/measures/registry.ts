import { CHECKS, type CheckId } from '../config/catalog.js';
import { ALL_CHECKS } from './all-checks.js';
import type { Check } from './check.js';

export { ALL_CHECKS };

const ofOneVersion = ALL_CHECKS.filter(({ ofWholeModel }) => !ofWholeModel);
const isOfBatch = ({ layer, needsMatureLabels }: Check): boolean => layer === 1 && !needsMatureLabels;

/** What one batch's own rows can show. These decide whether it is blocked. */
export const BATCH_CHECKS = ofOneVersion.filter(isOfBatch);

export const LATER_CHECKS = ofOneVersion.filter((check) => !isOfBatch(check));

export const needsMatureLabels = (id: CheckId): boolean => CHECKS[id].needsMatureLabels === true;
