import { binMeans, psiCounts } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { jensenShannon } from '../../stats/jensen-shannon.js';
import { kolmogorovSmirnov } from '../../stats/kolmogorov-smirnov.js';
import { wasserstein } from '../../stats/wasserstein.js';
import type { Check } from '../check.js';
import { type Compared, isTop, reading } from '../columns.js';
import { measurePsi, referencePsiCounts } from './psi.js';

/** A measure that is shown beside PSI. Under a user's threshold, PSI's test says whether chance could explain it. */
const distance = (of: (compared: Compared<NumericBins>) => number): Omit<Check, 'id'> => ({
  layer: 3,
  subject: 'feature',
  spans: [1, 7],
  alerts: isTop,
  measure: (view, subject) =>
    reading<NumericBins>(view, subject, (compared) => ({ ...measurePsi(compared), value: of(compared) })),
});

export const ks: Check = {
  id: 'ks',
  unit: 'share',
  columnType: 'numeric',
  ...distance(({ reference, current }) => kolmogorovSmirnov(reference.counts, current.counts)),
};

export const js: Check = {
  id: 'js',
  unit: 'share',
  ...distance((compared) =>
    jensenShannon(referencePsiCounts(compared), psiCounts(compared.bins, compared.current.counts)),
  ),
};

export const wassersteinDistance: Check = {
  id: 'wasserstein',
  columnType: 'numeric',
  ...distance(({ bins, reference, current }) =>
    wasserstein(
      { counts: reference.counts, means: binMeans(bins, reference) },
      { counts: current.counts, means: binMeans(bins, current) },
    ),
  ),
};
