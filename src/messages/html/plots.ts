import * as Plot from '@observablehq/plot';
import Handlebars from 'handlebars';
import { parseHTML } from 'linkedom';
import type { Result } from '../../alerts/result.js';
import { addDays, type Day, daysBetween, eachDay, type Span, spanLength, windowOf } from '../../days/days.js';
import { formatDay, formatMonth, formatValue } from '../format.js';

const { document } = parseHTML('<!doctype html><html></html>');

// The same colours as the keys in style.css.
const [CURRENT, LIMIT] = ['#1f5fa8', '#c0262d'];
const MOST_DOTS = 40;
const DIGIT_WIDTH = 8;
const MONTHS_FROM_DAYS = 100;
const MOST_TICKS = 3;
const LONGEST_PAUSE_DAYS = 7;

/** A monthly batch is drawn at the start of its month. */
export const dayOf = ({ batches, to }: Result): Day =>
  batches?.monthly ? windowOf(batches.to, 'month').from : (batches?.to ?? to);

/** A line must not cross days on which nothing was measured. */
const withGaps = (points: Result[]): Result[] =>
  points.flatMap((point, at) => {
    const isAfterPause = !point.batches && daysBetween((points[at - 1] ?? point).to, point.to) > LONGEST_PAUSE_DAYS;
    return isAfterPause ? [{ ...point, value: null, interval: undefined }, point] : point;
  });

function timeAxis(span: Span): Plot.ScaleOptions {
  const byMonth = spanLength(span) >= MONTHS_FROM_DAYS;
  const days = eachDay(span).filter((day) => !byMonth || day.endsWith('-01'));
  return {
    type: 'utc',
    domain: [addDays(span.from, -1), addDays(span.to, 1)].map((day) => new Date(day)),
    ticks: days.filter((_, at) => at % Math.ceil(days.length / MOST_TICKS) === 0).map((day) => new Date(day)),
    tickFormat: (date: Date) => (byMonth ? formatMonth : formatDay)(date.toISOString().slice(0, 10)),
  };
}

/** One measure over time, with its interval and each day's limit. Plot writes labels as text nodes, so its markup is safe. */
export function trendPlot(points: Result[], span: Span): Handlebars.SafeString {
  const { check } = points[0] as Result;
  const x = (result: Result): Date => new Date(dayOf(result));
  const label = (value: number | null | undefined): string => formatValue(check, value);
  const longest = Math.max(
    4,
    ...points.flatMap(({ value, limit }) => [value, limit?.value].map((one) => label(one).length)),
  );
  const line = withGaps(points);
  const dotted = points.filter(({ status }) => points.length <= MOST_DOTS || status === 'breach');
  const figure = Plot.plot({
    document,
    className: 'plot',
    style: { fontSize: '12px' },
    width: 360,
    height: 170,
    marginLeft: 20 + DIGIT_WIDTH * longest,
    marginRight: 32,
    marginTop: 10,
    marginBottom: 24,
    x: timeAxis(span),
    y: {
      label: null,
      grid: true,
      nice: true,
      ticks: 4,
      zero: check === 'row_count' || check === 'psi',
      tickFormat: label,
    },
    marks: [
      Plot.areaY(line, {
        x,
        y1: ({ interval }: Result) => interval?.[0],
        y2: ({ interval }: Result) => interval?.[1],
        fill: CURRENT,
        fillOpacity: 0.15,
      }),
      // A limit on both sides shows only the side that the value is on, so each side is a line of its own.
      ...['above', 'below'].map((side) =>
        Plot.lineY(
          points.filter(({ limit }) => limit?.side === side),
          { x, y: ({ limit }: Result) => limit?.value, stroke: LIMIT, strokeWidth: 1, strokeDasharray: '5 4' },
        ),
      ),
      Plot.lineY(line, { x, y: 'value', stroke: CURRENT, strokeWidth: 1.5 }),
      Plot.dot(dotted, {
        x,
        y: 'value',
        r: 2.5,
        fill: ({ status }: Result) => (status === 'breach' ? LIMIT : CURRENT),
      }),
    ],
    color: { type: 'identity' },
  });
  return new Handlebars.SafeString(String(figure));
}
