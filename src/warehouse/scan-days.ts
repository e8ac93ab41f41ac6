import { addDays, type Day, daysBetween, type Span, spanLength } from '../profile/days.js';
import { type Layout, segmentLayout } from '../profile/layout.js';
import type { DayProfile } from '../profile/profile.js';
import type { Inspected } from './inspect.js';
import { cellsWithRetries, isCheapToReread } from './probes.js';
import { groupsPerDay, type Selection } from './rows.js';
import { scan } from './scan.js';
import { readTotals, type Totals } from './totals.js';

// Small days share a statement, which spares an unindexed table a scan for each. Large ones keep both connections busy.
const ROWS_PER_STATEMENT = 100_000;
const DAYS_PER_STATEMENT = 120;

/** Splits ascending days into unbroken spans of one kind, each within a statement's budget of rows. */
export function batches(days: Day[], rowsOf: (day: Day) => number, kindOf: (day: Day) => unknown): Span[] {
  const spans: Span[] = [];
  let rows = 0;
  for (const day of days) {
    const span = spans.at(-1);
    rows += rowsOf(day);
    const follows = span && addDays(span.to, 1) === day && kindOf(span.to) === kindOf(day);
    if (follows && rows <= ROWS_PER_STATEMENT && spanLength(span) < DAYS_PER_STATEMENT) span.to = day;
    else {
      spans.push({ from: day, to: day });
      rows = rowsOf(day);
    }
  }
  return spans;
}

async function totalsByCell(source: Inspected, selection: Selection): Promise<Totals[]> {
  const byCell: Totals[] = [];
  for (const { cell, totals } of await readTotals(source, selection)) byCell[cell] = totals;
  return byCell;
}

/** The profile of each day in the span, with its segments. `known` holds the days' totals, retries included. */
export async function scanDays(
  source: Inspected,
  layout: Layout,
  wanted: Selection,
  known: Map<Day, Totals>,
): Promise<DayProfile[]> {
  const dropRetries = (await cellsWithRetries(source, wanted)).size > 0;
  const joinsLabels = wanted.labels && source.labels?.relation !== undefined;
  const selection = { ...wanted, dropRetries, reused: dropRetries || joinsLabels || !(await isCheapToReread(source)) };
  const totals: Totals[] = selection.dropRetries ? await totalsByCell(source, selection) : [];
  if (!selection.dropRetries) for (const [day, ofDay] of known) totals[daysBetween(selection.span.from, day)] = ofDay;
  const profiles = await scan(source, layout, selection, totals);

  for (const [index, { values }] of layout.segments.entries()) {
    const segmented = { ...selection, segment: { index, values } };
    const outputs = selection.columns.filter((column) => column < layout.outputs);
    const groups = await scan(
      source,
      segmentLayout(layout),
      segmented,
      await totalsByCell(source, { ...segmented, columns: outputs }),
    );
    const size = groupsPerDay(segmented);
    profiles.forEach((profile, day) => {
      profile.segments = [...(profile.segments ?? []), groups.slice(day * size, (day + 1) * size)];
    });
  }
  return profiles;
}
