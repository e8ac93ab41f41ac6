import type { Result } from '../alerts/result.js';
import { isPercentage } from '../config/catalog.js';
import { spanLength } from '../days/days.js';
import type { Finding } from '../incidents/findings.js';
import type { Measure, Standing } from '../incidents/standing.js';
import { isWorstOfMany, type Trails, trailKey } from '../incidents/trails.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, plain } from './blocks.js';
import { formatDate, formatDay } from './format.js';
import { groupBy } from './group-by.js';
import type { Say } from './wording.js';

interface Series {
  name: string;
  data: { label: string; value: number }[];
}

const FEWEST_POINTS = 2;

/** Slack's charts allow no gaps and no annotations: what was not judged is left out, and the limit is a flat series. */
function lineChart(say: Say, title: string, points: Trails[string], { check, limit }: Result): Blocks {
  if (points.length < FEWEST_POINTS) return [];
  const scale = isPercentage(check) ? 100 : 1;
  // Monthly batches come round to the same day of the year.
  const labelOf = new Set(points.map(([day]) => formatDay(day))).size < points.length ? formatDate : formatDay;
  const line = (name: string, values: Trails[string]): Series => ({
    name: plain(say(`charts.${name}`), LIMITS.chartLabel).text,
    data: values.map(([day, value]) => ({ label: labelOf(day), value: Number((scale * value).toPrecision(4)) })),
  });
  const series = [line('value', points)];
  if (limit)
    series.push(
      line(
        'limit',
        points.map(([day]) => [day, limit.value]),
      ),
    );
  const chart = { type: 'line' as const, series, axis_config: { categories: points.map(([day]) => labelOf(day)) } };
  return [{ type: 'data_visualization', title: plain(title.replaceAll('`', ''), LIMITS.chartTitle).text, chart }];
}

/** Window by window: the first few of `measures` that have a trend to draw. */
export function trendCharts(say: Say, measures: Measure[], { trends }: Standing): Blocks {
  const charts = [...new Set(measures)].flatMap((measure) => {
    const judged = (trends[measure] ?? []).filter(({ value }) => value !== null);
    const last = judged.at(-1);
    const points = judged.map(({ to, value }): Trails[string][number] => [to, value as number]);
    return last ? lineChart(say, say(`charts.${measure}`, last), points, last) : [];
  });
  return charts.slice(0, LIMITS.charts);
}

/** Day by day: the values that breached, on the span on which they did. */
export function breachCharts(say: Say, findings: Finding[], { trails }: Standing): Blocks {
  const breaches = findings.map(({ breach }) => breach).filter(({ segment }) => !segment);
  const charts = groupBy(breaches, trailKey).flatMap(([breach]) => {
    const worst = isWorstOfMany(breach.check);
    const title = say('charts.breach', {
      check: breach.check,
      subject: worst ? null : breach.subject,
      worst,
      inPercent: isPercentage(breach.check),
      days: spanLength(breach),
    });
    return lineChart(say, title, trails[trailKey(breach)] ?? [], breach);
  });
  return charts.slice(0, LIMITS.charts);
}
