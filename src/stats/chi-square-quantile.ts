import { probit } from 'simple-statistics';

/** Wilson and Hilferty's approximation. In the far tail it errs high: by 7% at one degree of freedom, 1% at nine. */
export function chiSquareQuantile(probability: number, degrees: number): number {
  const variance = 2 / (9 * degrees);
  return degrees * (1 - variance + probit(probability) * Math.sqrt(variance)) ** 3;
}
