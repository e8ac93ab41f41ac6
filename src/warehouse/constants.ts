import { LIMITS } from '../config/limits.js';
import { type Bins, binsAt, type Layout } from '../profile/layout.js';
import { columnAt, type Profile } from '../profile/profile.js';
import { at } from '../stats/arrays.js';
import { nextUp } from '../stats/next-up.js';
import { asText, isFiniteSql } from './fields.js';
import type { Inspected } from './inspect.js';
import { categoryField, rowsSql, type Selection } from './rows.js';

function onlyValue(bins: Bins, bin: number): number | undefined {
  if (bins.type === 'categorical') return bin < bins.levels.length ? bin : undefined;
  const low = bins.edges[bin - 1];
  return low !== undefined && bins.edges[bin] === nextUp(low) ? low : undefined;
}

function constantSql(source: Inspected, bins: Bins, index: number): string {
  const { dialect } = source.engine;
  if (bins.type === 'categorical') {
    const text = asText(dialect, categoryField(source, index));
    return `case when min(${text}) = max(${text}) then ${bins.levels.length} end`;
  }
  const extreme = (name: string): string => `${name}(c${index}) filter (where ${isFiniteSql(dialect, `c${index}`)})`;
  return `case when ${extreme('min')} = ${extreme('max')} then ${extreme('min')} end`;
}

/** A column can be constant only where one bin holds all its rows, so extremes are read for those columns alone. */
export async function markConstants(
  source: Inspected,
  layout: Layout,
  selection: Selection,
  profiles: Profile[],
): Promise<void> {
  const doubtful = new Set<number>();
  for (const index of selection.columns) {
    for (const column of profiles.map((profile) => columnAt(profile, index))) {
      const bin = column.counts.findIndex(Boolean);
      if (bin < 0 || bin !== column.counts.findLastIndex(Boolean)) continue;
      column.constant = onlyValue(binsAt(layout, index), bin);
      if (column.constant === undefined && at(column.counts, bin) >= LIMITS.rowsToShowValue) doubtful.add(index);
    }
  }
  if (doubtful.size === 0) return;
  const columns = [...doubtful];
  const values = columns.map((index) => constantSql(source, binsAt(layout, index), index));
  const rows = rowsSql(source, { ...selection, columns, labels: false });
  for (const [cell, ...constants] of await source.engine.query(`${rows} select cell, ${values} from r group by 1`)) {
    constants.forEach((value, offset) => {
      const index = at(columns, offset);
      const column = columnAt(profiles[Number(cell)] as Profile, index);
      const bin = column.counts.findIndex(Boolean);
      const hidden = source.model.features.some(
        ({ name, sensitive }) => sensitive && name === layout.columns[index]?.name,
      );
      if (value !== null && at(column.counts, bin) >= LIMITS.rowsToShowValue)
        column.constant ??= hidden ? bin : Number(value);
    });
  }
}
