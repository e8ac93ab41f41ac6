import type { Span } from '../days/days.js';
import { asText } from './fields.js';
import type { Inspected } from './inspect.js';
import { byVersionAndCell } from './rows.js';

/** What must be known of a day before its scan can be planned. */
export interface Headcount {
  rows: number;
  /** An id repeats. Dropping retries takes a sort, so it is done only on such days. */
  hasRetries: boolean;
}

/** Two ids that share a key only cause a needless sort. */
function idKeySql({ ids, engine: { dialect } }: Inspected): string {
  const [first, second] = ids;
  if (first?.kind === 'integer' && !second) return first.sql;
  return dialect.longHash(ids.map((id) => asText(dialect, id)).join(" || ' ' || "));
}

/** A headcount for each version and day that has rows. It reads no feature and no label. */
export async function takeCensus(
  source: Inspected,
  span: Span,
): Promise<{ version: string; cell: number; found: Headcount }[]> {
  const hasIds = source.ids.length > 0;
  const selection = { span, columns: [], extra: hasIds ? { id: idKeySql(source) } : undefined };
  const rows = await byVersionAndCell(source, selection, 'r', [
    'count(*)',
    hasIds ? 'count(id) - count(distinct id)' : '0',
  ]);
  return rows.map(({ values: [count = 0, retries = 0], ...place }) => ({
    ...place,
    found: { rows: count, hasRetries: retries > 0 },
  }));
}
