import { memo } from '../../plumbing/memo.js';
import { rowsOutside } from '../../profile/bins.js';
import { rangeEdges, SCORE_RANGE } from '../../profile/edges.js';
import type { NumericBins } from '../../profile/layout.js';
import { ARCSINE } from '../../stats/scales.js';
import type { Check, Observation, Seen, View } from '../check.js';
import { type Compared, isTop, reading } from '../columns.js';
import { shareOf } from '../shares.js';
import type { Track } from '../timeline.js';
import { independentValues } from './independent-values.js';

// Drift takes a few rows out of any range, and in a minor feature drift is no reason to alert.
const RISE = { top: 0.1, minor: 0.25 };

/** The range that values must keep to, as a left-closed pair of edges. */
const declared = memo(({ model, baseline: { layout, columns } }: Track, subject: string) => {
  const isScore = (columns.get(subject) as number) < layout.outputs && layout.probabilities;
  const range = isScore ? SCORE_RANGE : model.features.find(({ name }) => name === subject)?.range;
  return range && rangeEdges(range);
});

/** Rows that lie further beyond the reference's range than it is wide, as a placeholder such as -999 does and a heat wave does not. */
function rowsFarOutside({ bins, current }: Compared<NumericBins>): number {
  const [low, high] = bins.usual;
  const reach = high - low;
  const [from, to] = [
    bins.edges.findLast((edge) => edge <= low - reach),
    bins.edges.find((edge) => edge >= high + reach),
  ];
  return rowsOutside(bins, current.counts, from ?? Number.NEGATIVE_INFINITY, to ?? Number.POSITIVE_INFINITY);
}

const referenceOutside = memo(({ counts }: Compared['reference'], bins: NumericBins): number =>
  rowsOutside(bins, counts, ...bins.usual),
);

function measure(view: View, subject: string, compared: Compared<NumericBins>): Observation {
  const { bins, current, reference, values, referenceValues } = compared;
  const range = declared(view.track, subject);
  const outside = rowsOutside(bins, current.counts, ...(range ?? bins.usual));
  if (range) {
    const before = rowsOutside(bins, reference.counts, ...range);
    const seen = shareOf([outside, values], [before, referenceValues]);
    const detail = 'These values are outside the range that is allowed.';
    return { ...seen, detail, samplingVariance: before === 0 ? 0 : seen.samplingVariance };
  }
  const comeTogether = outside > 0 && rowsFarOutside(compared) < outside / 2;
  return shareOf(
    [outside, values],
    [referenceOutside(reference, bins), referenceValues],
    comeTogether ? independentValues(view, compared) : values,
  );
}

const isDeclared = ({ track, subject }: Seen): boolean => declared(track, subject) !== undefined;

export const range: Check = {
  id: 'range',
  layer: 1,
  subject: 'column',
  unit: 'percentage',
  columnType: 'numeric',
  spans: [1],
  scale: ARCSINE,
  builtIn: {
    matters: (at) => ({
      above: at.usual + (isDeclared(at) ? 0 : isTop(at.track, at.subject) ? RISE.top : RISE.minor),
    }),
    isHarmless: (at) => at.seen.value <= (isDeclared(at) ? 0 : RISE.top),
    blocks: isDeclared,
  },
  measure: (view, subject) => reading<NumericBins>(view, subject, (compared) => measure(view, subject, compared), 1),
};
