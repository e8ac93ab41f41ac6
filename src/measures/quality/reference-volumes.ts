import { median } from 'simple-statistics';
import { addDays, type Day, eachDay, weekday } from '../../days/days.js';
import { cached, memo } from '../../plumbing/memo.js';
import { total, zeros } from '../../stats/arrays.js';
import type { Baseline, Timeline } from '../timeline.js';

const PEAK_FROM = 1.8;

export const referenceVolumes = memo(({ tracks }: Timeline): [Day, number][] => {
  const baselines = [...new Set(tracks.map((track) => track.baseline))].filter(({ ownSource }) => !ownSource);
  const days = new Set(baselines.flatMap(({ span }) => (span ? eachDay(span) : [])));
  return [...days]
    .sort()
    .map((day) => [day, total(baselines.map((baseline: Baseline) => baseline.days.get(day)?.rows ?? 0))]);
});

/** Each batch of the reference as a multiple of its weekday's median. */
const referenceRatios = memo((timeline: Timeline): [Day, number][] => {
  const volumes = referenceVolumes(timeline).filter(([, rows]) => rows > 0);
  return zeros(7).flatMap((_, index) => {
    const alike = volumes.filter(([day]) => weekday(day) === index);
    if (alike.length <= 2) return [];
    const usual = Math.exp(median(alike.map(([, rows]) => Math.log(rows))));
    return alike.map(([day, rows]): [Day, number] => [day, rows / usual]);
  });
});

/** How much batches of one weekday varied in the reference, in logs. Eight recent ones alone often understate it. */
export const referenceSpread = memo((timeline: Timeline): number => {
  const residuals = referenceRatios(timeline).map(([, ratio]) => Math.abs(Math.log(ratio)));
  return residuals.length > 0 ? 1.4826 * median(residuals) : 0;
});

const dateOf = (day: Day): string => (addDays(day, 1).endsWith('-01') ? 'last' : day.slice(-2));

/** The days of the month, such as a billing day, that were busy in every month of the reference, and by what factor. */
const monthlyPeaks = memo((timeline: Timeline): Map<string, number> => {
  const ratios = new Map<string, number[]>();
  for (const [day, ratio] of referenceRatios(timeline)) cached(ratios, dateOf(day), () => []).push(ratio);
  const peaks = [...ratios].filter(([, all]) => all.length > 1 && Math.min(...all) > PEAK_FROM);
  return new Map(peaks.map(([date, all]) => [date, median(all)]));
});

export const peakOn = (timeline: Timeline, day: Day): number => monthlyPeaks(timeline).get(dateOf(day)) ?? 1;
