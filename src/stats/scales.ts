import { clamp } from './arrays.js';

/** A transformation under which a measure varies about as much at any size. */
export interface Scale {
  to(value: number): number;
  from(level: number): number;
}

export const PLAIN: Scale = { to: (value) => value, from: (level) => level };

export const LOGARITHM: Scale = { to: Math.log, from: Math.exp };

export const SQUARE_ROOT: Scale = {
  to: (value) => Math.sqrt(Math.max(0, value)),
  from: (level) => Math.max(0, level) ** 2,
};

/** For a share of rows, whose variance is then `shareVariance` whatever the share. */
export const ARCSINE: Scale = {
  to: (share) => Math.asin(Math.sqrt(clamp(share, 0, 1))),
  from: (level) => Math.sin(clamp(level, 0, Math.PI / 2)) ** 2,
};

export const shareVariance = (rows: number): number => 1 / (4 * rows + 2);
