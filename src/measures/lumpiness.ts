import { median } from 'simple-statistics';
import { isPeriodic } from '../config/model.js';
import { memo } from '../plumbing/memo.js';
import { psiCounts } from '../profile/bins.js';
import { binsAt } from '../profile/layout.js';
import { columnAt } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { guardedPsi } from '../stats/guarded-psi.js';
import { FEWEST_ROWS } from './check.js';
import { isDayLevel } from './day-level.js';
import type { Track } from './timeline.js';

// An ordinary day's PSI beyond sampling, from which single days stop being evidence of anything.
const LUMPY_FROM = 0.03;
// Days that differ this much in some columns, and not in the rest, follow the calendar.
const CALENDAR_FROM = 1;
const FEWEST_DAYS = 14;

/**
 * Rows often come in groups that share their inputs, such as one party's bookings, and a day then holds far less
 * evidence than its row count suggests. This is how many rows count as one, judged from the reference's own days.
 * It is exactly 1 for a model whose days are alike.
 */
export const lumpiness = memo(({ model, baseline, top }: Track): number => {
  if (isPeriodic(model.cadence)) return 1;
  const columns = [0, ...top.map((name) => baseline.columns.get(name) as number)].flatMap((index) => {
    const bins = binsAt(baseline.layout, index);
    const whole = psiCounts(bins, columnAt(baseline.whole, index).counts);
    const days = [...baseline.days.values()]
      .map((day) => psiCounts(bins, columnAt(day, index).counts))
      .filter((counts) => total(counts) >= FEWEST_ROWS)
      .map((counts) => guardedPsi(whole, counts, bins.type === 'categorical'));
    if (days.length < FEWEST_DAYS || isDayLevel(baseline, index)) return [];
    return {
      effect: median(days.map(({ effect }) => effect)),
      dispersion: median(days.map(({ dispersion }) => dispersion)),
    };
  });
  const effects = columns.map(({ effect }) => effect);
  const milder = effects.filter((effect) => effect < CALENDAR_FROM);
  if (effects.length === 0 || median(milder.length > 0 ? milder : effects) < LUMPY_FROM) return 1;
  return Math.max(1, median(columns.map(({ dispersion }) => dispersion)));
});
