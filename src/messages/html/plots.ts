import * as Plot from '@observablehq/plot';
import Handlebars from 'handlebars';
import { parseHTML } from 'linkedom';
import type { Result } from '../../alerts/result.js';
import { addDays, type Span } from '../../days/days.js';
import { formatDay, formatValue, shorten } from '../format.js';
import type { Bar } from './bars.js';

const { document } = parseHTML('<!doctype html><html></html>');

// The same colours as the keys in style.css.
const [CURRENT, REFERENCE, LIMIT] = ['#1f5fa8', '#a3aab3', '#c0262d'];
const WIDTH = 400;
const MOST_DOTS = 60;
const LABEL_LENGTH = 22;
// An axis fitted to the bars would make a harmless wobble look like a shift.
const SHORTEST_AXIS = 0.3;

/** Plot writes labels as text nodes, so its markup is safe as it is. */
function drawn(options: Plot.PlotOptions): Handlebars.SafeString {
  const figure = Plot.plot({ document, width: WIDTH, className: 'plot', style: { fontSize: '12px' }, ...options });
  return new Handlebars.SafeString(String(figure));
}

const middleOf = ({ from, to }: Span): Date => new Date((Date.parse(from) + Date.parse(addDays(to, 1))) / 2);

/** One measure over time, with its interval, limit and reference value. A window without a value leaves a gap. */
export function trendPlot(points: Result[], period: Span): Handlebars.SafeString {
  const { check } = points[0] as Result;
  const x = middleOf;
  const dotted = points.filter(({ status }) => points.length <= MOST_DOTS || status === 'breach');
  return drawn({
    height: 190,
    marginLeft: 56,
    marginRight: 26,
    marginTop: 10,
    marginBottom: 24,
    x: {
      type: 'utc',
      domain: [new Date(period.from), new Date(addDays(period.to, 1))],
      ticks: 4,
      tickFormat: (date: Date) => formatDay(date.toISOString().slice(0, 10)),
    },
    y: {
      label: null,
      grid: true,
      nice: true,
      ticks: 4,
      zero: check === 'row_count' || check === 'psi',
      tickFormat: (value: number) => formatValue(check, value),
    },
    marks: [
      Plot.areaY(points, {
        x,
        y1: ({ interval }: Result) => interval?.[0],
        y2: ({ interval }: Result) => interval?.[1],
        fill: CURRENT,
        fillOpacity: 0.15,
      }),
      Plot.lineY(points, { x, y: 'baseline', stroke: REFERENCE, strokeWidth: 2 }),
      // A limit on both sides shows only the side that the value is on, so each side is a line of its own.
      ...['above', 'below'].map((side) =>
        Plot.lineY(
          points.filter(({ limit }) => limit?.side === side),
          { x, y: ({ limit }: Result) => limit?.value, stroke: LIMIT, strokeDasharray: '5 4' },
        ),
      ),
      Plot.lineY(points, { x, y: 'value', stroke: CURRENT, strokeWidth: 2 }),
      Plot.dot(dotted, { x, y: 'value', fill: ({ status }: Result) => (status === 'breach' ? LIMIT : CURRENT) }),
    ],
    color: { type: 'identity' },
  });
}

/** Each group of values as a share of the reference and of the current rows. */
export function comparisonPlot(bars: Bar[]): Handlebars.SafeString {
  const longest = Math.max(SHORTEST_AXIS, ...bars.flatMap(({ reference, current }) => [reference, current]));
  const y = (_: Bar, index: number): number => index;
  return drawn({
    height: 34 + 22 * bars.length,
    marginLeft: 150,
    marginTop: 4,
    marginBottom: 24,
    x: { label: null, grid: true, ticks: 4, tickFormat: '~%', domain: [0, longest] },
    y: {
      type: 'band',
      label: null,
      tickSize: 0,
      tickFormat: (index: number) => shorten(bars[index]?.label.replace(/\s+/g, ' ') ?? '', LABEL_LENGTH),
    },
    marks: [
      Plot.barX(bars, { x: 'reference', y, fill: REFERENCE, insetBottom: 10 }),
      Plot.barX(bars, { x: 'current', y, fill: CURRENT, insetTop: 10 }),
    ],
  });
}
