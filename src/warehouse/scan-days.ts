import { psiCounts } from '../profile/bins.js';
import { binsAt, type Layout, segmentLayout } from '../profile/layout.js';
import { type DayProfile, mergeProfiles, type Profile } from '../profile/profile.js';
import type { Headcount } from './census.js';
import { markConstants } from './constants.js';
import type { Inspected } from './inspect.js';
import { isCheapToReread } from './probes.js';
import type { Selection } from './rows.js';
import { scan } from './scan.js';
import { chunks } from './sql-text.js';
import { addTotals, readTotals, type Totals } from './totals.js';

export interface ScannedDay {
  profile: DayProfile;
  /** Of all its rows, retries included, as `readTotals` gives them. */
  totals: Totals;
}

function inSegmentBins(layout: Layout, profile: Profile): Profile {
  const columns = profile.columns.map((column, index) =>
    index < layout.outputs
      ? column
      : { ...column, counts: new Float64Array(psiCounts(binsAt(layout, index), column.counts)) },
  );
  return { ...profile, columns };
}

/** Each day of the span, with its segments. The first segment's groups add up to the day, so it costs no further scan. */
export async function scanDays(
  source: Inspected,
  layout: Layout,
  wanted: Selection,
  headcounts: (Headcount | undefined)[],
): Promise<ScannedDay[]> {
  const dropRetries = headcounts.some((headcount) => headcount?.hasRetries);
  const joinsLabels = wanted.labels && source.labels?.relation !== undefined;
  const selection = { ...wanted, dropRetries, reused: dropRetries || joinsLabels || !(await isCheapToReread(source)) };
  const dayRows = headcounts.map((headcount) => headcount?.rows ?? 0);
  const [first, ...others] = layout.segments.map(({ values }, index) => ({ index, values }));
  const byDay = <T>(cells: T[]): T[][] => chunks(cells, cells.length / dayRows.length);

  // Totals must be no newer than counts, or a change between the two would never be noticed.
  const withRetries = dropRetries ? await readTotals(source, wanted) : [];
  const { cells, samples } = await scan(source, layout, { ...selection, segment: first }, dayRows);
  const days = byDay(cells).map((groups, day): ScannedDay => {
    const parts = groups.map(({ profile }) => profile);
    const { rows, columns, cells, offSum, lost, outcomes } = mergeProfiles(layout, parts);
    const segments = first && [parts.map((part) => inSegmentBins(layout, part))];
    return {
      profile: { rows, columns, cells, offSum, lost, outcomes, sample: samples[day], segments },
      totals:
        withRetries.find(({ cell }) => cell === day)?.found ?? groups.map(({ totals }) => totals).reduce(addTotals),
    };
  });
  for (const segment of others) {
    const groups = byDay((await scan(source, segmentLayout(layout), { ...selection, segment }, dayRows)).cells);
    days.forEach(({ profile }, day) => {
      profile.segments?.push(groups[day]?.map((group) => group.profile) ?? []);
    });
  }
  await markConstants(
    source,
    layout,
    selection,
    days.map(({ profile }) => profile),
  );
  return days;
}
