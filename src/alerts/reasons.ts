import { isPercentage } from '../config/catalog.js';
import { percent, short } from '../measures/numbers.js';
import type { Result } from './result.js';

export const spelled = ({ check }: Result, value: number): string => (isPercentage(check) ? percent : short)(value);

/** Such as "0.31 is above the limit of 0.2", without a full stop. */
export function pastLevel(result: Result, side: 'above' | 'below', name: string, level: number): string {
  return `${spelled(result, result.value as number)} is ${side} the ${name} of ${spelled(result, level)}`;
}
