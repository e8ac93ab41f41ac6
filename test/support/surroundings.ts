import { randomLcg, randomNormal } from 'd3-random';

const YEAR = 365.25;
const HOLIDAYS = ['01-01', '03-17', '05-01', '05-29', '08-28', '11-23', '12-25', '12-26'];
const HOLIDAY_VOLUME = { closed: 0, quiet: 0.15 };

/** The inputs that follow the seasons and the weather, each with how far its peak lags, in years. */
const OUTDOORS = { 0: 0, 1: 0.3, 4: 0.1, 6: 0.55, 10: 0, 11: 0.8 };
/** How far a storm of strength 1 moves each input. */
const STORM = { 0: 0.8, 1: -1, 4: 1.2, 11: 1 };
const isCounter = (feature) => feature % 5 === 2;

/**
 * What happens to a healthy model on each of `days`, beyond its wobble. Inputs move in standard deviations.
 * - `seasons`: the height of a yearly cycle in six inputs. The model stays right.
 * - `weather`: how far those inputs stray from day to day, for all of a day's rows at once, with heavy tails.
 * - `storms`: how many come in a year. Each lasts one to three days, moves four inputs, raises the base rate and
 *   weakens the ranking. Their strength has a Pareto tail.
 * - `counters`: how far every fifth input, a count, rises in a year.
 * - `growth`: the share by which volume grows in a week.
 * - `holidays`: `closed` for no batch on eight days a year, or `quiet` for a small one of unusual rows.
 * Each has random numbers of its own, so turning one on leaves the others as they were.
 */
export function surroundings(
  days,
  { seed, seasons = 0, weather = 0, storms = 0, counters = 0, growth = 0, holidays = undefined },
) {
  const source = (stream) => randomLcg((Math.sin(seed * 7 + stream) + 1) / 2);
  const [phase, stormy, normal] = [source(1)(), source(2), randomNormal.source(source(3))()];
  // Student's t with four degrees of freedom, at a variance of 1.
  const heavy = () => (Math.SQRT2 * normal()) / Math.hypot(normal(), normal(), normal(), normal());
  const air = Object.fromEntries(Object.keys(OUTDOORS).map((feature) => [feature, 0]));
  let storm = { until: 0, strength: 0 };

  return days.map((day, at) => {
    if (at >= storm.until && stormy() < storms / YEAR)
      storm = { until: at + 1 + Math.floor(3 * stormy()), strength: 0.7 * (1 - stormy()) ** (-1 / 2.5) };
    const strength = at < storm.until ? storm.strength : 0;
    const isHoliday = holidays !== undefined && HOLIDAYS.includes(day.slice(5));
    const outdoors = {};
    for (const [feature, lag] of Object.entries(OUTDOORS)) {
      air[feature] = 0.6 * air[feature] + 0.8 * heavy();
      outdoors[feature] = seasons * Math.sin(2 * Math.PI * (at / YEAR + phase - lag)) + weather * air[feature];
    }
    return {
      day,
      isHoliday,
      storm: strength,
      volume: (1 + growth) ** (at / 7) * (isHoliday ? HOLIDAY_VOLUME[holidays] : 1),
      shift: (feature) =>
        (outdoors[feature] ?? 0) +
        strength * (STORM[feature] ?? 0) +
        (isCounter(feature) ? (counters * at) / YEAR : 0) +
        (isHoliday && feature % 3 === 0 ? 0.7 : 0),
      /** The world's signal, where the model's inputs give `signal`. */
      truth: (signal) => signal / (1 + strength) + strength,
    };
  });
}

/** The weights of the version that was trained in a later week: as good as the first, and a little different. */
export function retrained(weights, seed, week) {
  const normal = randomNormal.source(randomLcg((Math.sin(seed * 11 + week) + 1) / 2))();
  return weights.map((weight) => weight * (1 + 0.05 * normal()));
}
