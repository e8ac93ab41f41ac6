import { clamp } from './arrays.js';

export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** Finite at 0 and 1, which isotonic calibration and rounded scores both reach. */
export function logOdds(probability: number, margin = 1e-6): number {
  const inside = clamp(probability, margin, 1 - margin);
  return Math.log(inside / (1 - inside));
}
