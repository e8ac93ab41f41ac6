import { median } from 'simple-statistics';
import { at, total } from './arrays.js';

export interface Observation {
  /** In steps, ascending. */
  time: number;
  value: number;
  variance: number;
}

/** How a series may move from step to step, in units of its typical standard error. */
interface Dynamics {
  /** Noise that does not carry over. */
  flicker: number;
  level: number;
  slope: number;
  /** The part of the level that is left after a step. */
  persistence: number;
  prior: number;
}

const SLOPE_DAMPING = 0.9;

// Standing still gets nearly all of the prior, since following noise costs more than being a week late to a trend.
const MOVES: Omit<Dynamics, 'flicker'>[] = [
  { level: 0, slope: 0, persistence: 1, prior: 400 },
  ...[0.5, 1, 2, 4].map((level) => ({ level, slope: 0, persistence: 0.85, prior: 1 })),
  ...[0.25, 0.5, 1, 2, 4, 8].map((level) => ({ level, slope: 0, persistence: 1, prior: 0.5 })),
  ...[0.1, 0.25, 0.6, 1.5].map((slope) => ({ level: 0, slope, persistence: 1, prior: 0.5 })),
];
const CANDIDATES: Dynamics[] = [0, 0.5, 1, 2, 4].flatMap((flicker) =>
  MOVES.map((move) => ({ ...move, flicker, prior: move.prior / (1 + flicker) })),
);

/** A Kalman filter over a level and a damped slope. */
function filter(
  observations: Observation[],
  time: number,
  dynamics: Dynamics,
  scale: number,
): { mean: number; variance: number; logWeight: number } {
  const { persistence } = dynamics;
  const flicker = dynamics.flicker ** 2 * scale;
  const levelNoise = dynamics.level ** 2 * scale;
  const slopeNoise = dynamics.slope ** 2 * scale;
  let level = 0;
  let slope = 0;
  let levelVariance = 4 * scale;
  let covariance = 0;
  let slopeVariance = 0;
  let now = observations[0]?.time ?? time;
  let logWeight = Math.log(dynamics.prior);
  for (let next = 0; ; next++) {
    const observation = next < observations.length ? observations[next] : undefined;
    for (const until = observation?.time ?? time; now < until - 0.5; now++) {
      level = persistence * level + slope;
      slope *= SLOPE_DAMPING;
      levelVariance = persistence * (persistence * levelVariance + 2 * covariance) + slopeVariance + levelNoise;
      covariance = SLOPE_DAMPING * (persistence * covariance + slopeVariance);
      slopeVariance = SLOPE_DAMPING * SLOPE_DAMPING * slopeVariance + slopeNoise;
    }
    if (!observation) return { mean: level, variance: levelVariance + flicker, logWeight };
    const spread = levelVariance + flicker + observation.variance;
    const error = observation.value - level;
    logWeight -= (Math.log(spread) + (error * error) / spread) / 2;
    level += (levelVariance / spread) * error;
    slope += (covariance / spread) * error;
    slopeVariance -= (covariance * covariance) / spread;
    covariance *= 1 - levelVariance / spread;
    levelVariance *= 1 - levelVariance / spread;
  }
}

export interface Forecast {
  /** How far the series will be from `settled`. It is 0 as far as the series stands still. */
  departure: number;
  variance: number;
}

/**
 * Forecasts a noisy series that starts near 0, and whose level is `settled` if it does not move. It may also wander
 * and return, wander for good or follow a trend. Each account is weighted by how well it predicted the observations.
 */
export function forecast(observations: Observation[], time: number, settled: number): Forecast {
  const scale = observations.length > 0 ? median(observations.map(({ variance }) => variance)) : 0;
  if (!(scale > 0)) return { departure: 0, variance: 0 };
  const forecasts = CANDIDATES.map((dynamics) => {
    const { mean, variance, logWeight } = filter(observations, time, dynamics, scale);
    return { departure: dynamics.level + dynamics.slope === 0 ? 0 : mean - settled, variance, logWeight };
  });
  const best = Math.max(...forecasts.map(({ logWeight }) => logWeight));
  const weights = forecasts.map(({ logWeight }) => Math.exp(logWeight - best));
  const average = (pick: (one: Forecast) => number): number =>
    total(forecasts.map((one, index) => at(weights, index) * pick(one))) / total(weights);
  const departure = average((one) => one.departure);
  return { departure, variance: average((one) => one.variance + (one.departure - departure) ** 2) };
}
