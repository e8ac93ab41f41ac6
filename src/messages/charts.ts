import type { Result } from '../checks/result.js';
import type { Measure, Standing } from '../incidents/standing.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, plain } from './blocks.js';
import { formatDay } from './format.js';
import type { Say } from './wording.js';

const FEWEST_POINTS = 2;

/** Slack's charts allow no gaps and no annotations: unjudged windows are left out, and the limit is a flat series. */
export function trendChart(say: Say, measure: Measure, { trends }: Standing): Blocks {
  const points = (trends[measure] ?? []).filter((point): point is Result & { value: number } => point.value !== null);
  const last = points.at(-1);
  if (!last || points.length < FEWEST_POINTS) return [];
  const line = (
    name: string,
    valueAt: (point: { value: number }) => number,
  ): { name: string; data: { label: string; value: number }[] } => ({
    name: plain(say(`charts.${name}`), LIMITS.chartLabel).text,
    data: points.map((point) => ({ label: formatDay(point.to), value: Number(valueAt(point).toPrecision(4)) })),
  });
  const { limit } = last;
  const series = [line('value', ({ value }) => value), ...(limit ? [line('limit', () => limit.value)] : [])];
  return [
    {
      type: 'data_visualization',
      title: plain(say(`charts.${measure}`, last), LIMITS.chartTitle).text,
      chart: { type: 'line', series, axis_config: { categories: points.map(({ to }) => formatDay(to)) } },
    },
  ];
}

/** The first few of `measures` that have a trend to draw. */
export function trendCharts(say: Say, measures: Measure[], standing: Standing): Blocks {
  return [...new Set(measures)].flatMap((measure) => trendChart(say, measure, standing)).slice(0, LIMITS.charts);
}
