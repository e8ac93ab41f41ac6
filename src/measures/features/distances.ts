import type { CheckId } from '../../config/catalog.js';
import { binMeans, psiCounts } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { jensenShannon } from '../../stats/jensen-shannon.js';
import { kolmogorovSmirnov } from '../../stats/kolmogorov-smirnov.js';
import { wasserstein } from '../../stats/wasserstein.js';
import type { Check } from '../check.js';
import { type Compared, isTop, reading, subjectsFor } from '../columns.js';
import { measurePsi, referencePsiCounts } from './psi.js';

/** A measure that is shown beside PSI. Under a user's threshold, PSI's test says whether chance could explain it. */
function distance(id: CheckId, measure: (compared: Compared<NumericBins>) => number): Check {
  return {
    id,
    spans: [1, 7],
    subjects: subjectsFor(id),
    alerts: isTop,
    measure: (view, subject) =>
      reading<NumericBins>(view, subject, (compared) => ({ ...measurePsi(compared), value: measure(compared) })),
  };
}

export const distances = [
  distance('ks', ({ reference, current }) => kolmogorovSmirnov(reference.counts, current.counts)),
  distance('js', (compared) =>
    jensenShannon(referencePsiCounts(compared), psiCounts(compared.bins, compared.current.counts)),
  ),
  distance('wasserstein', ({ bins, reference, current }) =>
    wasserstein(
      { counts: reference.counts, means: binMeans(bins, reference) },
      { counts: current.counts, means: binMeans(bins, current) },
    ),
  ),
];
