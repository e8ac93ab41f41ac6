import { fullLength, type History, isWorstOfMany, type Point, pointsUpTo, seriesKey } from '../account/history.js';
import { MEASURES } from '../account/readings.js';
import type { Result } from '../alerts/result.js';
import { isPercentage } from '../config/catalog.js';
import type { Day } from '../days/days.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, plain } from './blocks.js';
import { formatDate, formatDay, formatMonth } from './format.js';
import { groupBy } from './group-by.js';
import type { Say } from './wording.js';

const FEWEST_POINTS = 2;

/** Slack's lines allow no gaps, so a point that had no limit on this side borrows that of the next one that had. */
function limitsOf(points: Point[], { limit }: Result): number[] | undefined {
  const next = (from: number): number | undefined =>
    points.slice(from).find(([, , , side]) => side === limit?.side)?.[2];
  return limit && points.map((_, at) => next(at) as number);
}

function labelsOf(days: Day[], { batches }: Result): string[] {
  const labels = days.map(batches?.monthly ? formatMonth : formatDay);
  return new Set(labels).size < days.length ? days.map(formatDate) : labels;
}

export type Line = { name: string; data: { label: string; value: number }[] };

export function lineChart(heading: string, categories: string[], series: Line[]): Blocks {
  const title = plain(heading, LIMITS.chartTitle).text;
  return [{ type: 'data_visualization', title, chart: { type: 'line', series, axis_config: { categories } } }];
}

function chartOf(say: Say, history: History, reading: Result): Blocks {
  const points = pointsUpTo(history, reading);
  if (points.length < FEWEST_POINTS) return [];
  const { check, subject, batches, limit } = reading;
  const [worst, inPercent] = [isWorstOfMany(check), isPercentage(check)];
  const categories = labelsOf(
    points.map(([day]) => day),
    reading,
  );
  const lines = {
    value: points.map(([, value]) => value),
    [limit?.side === 'below' ? 'floor' : 'limit']: limitsOf(points, reading),
  };
  const series = Object.entries(lines).flatMap(([name, values]) => {
    const data = values?.map((value, at) => ({
      label: categories[at] as string,
      value: Number(((inPercent ? 100 : 1) * value).toPrecision(4)),
    }));
    return data ? { name: plain(say(`charts.${name}`), LIMITS.chartLabel).text, data } : [];
  });
  const named = MEASURES.some((measure) => measure === check);
  const about = { named, check, subject: worst ? null : subject, worst, inPercent, batches, days: fullLength(reading) };
  return lineChart(say('charts.breach', about).replaceAll('`', ''), categories, series);
}

/** The first few of `readings` that have a past to draw. Each chart ends on its reading's value and limit. */
export function chartsOf(say: Say, history: History, readings: (Result | undefined)[]): Blocks {
  const wholes = readings.flatMap((reading) => (reading && !reading.segment ? reading : []));
  const charts: Blocks = [];
  for (const [reading] of groupBy(wholes, seriesKey))
    if (charts.length < LIMITS.charts) charts.push(...chartOf(say, history, reading));
  return charts;
}
