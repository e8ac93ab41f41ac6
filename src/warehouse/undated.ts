import { messageOf, UserError } from '../config/errors.js';
import type { Engine, Zones } from './engine.js';
import type { Field } from './fields.js';
import { dayStart } from './time.js';

interface Timed {
  engine: Engine;
  relation: string;
  time?: Field;
  zones: Zones;
}

// A stray row must not stop a model's checks for good.
const ROWS_PER_UNDATED = 100;

/** How many rows belong to no day, since their time is empty or a placeholder. An index can find them. */
export async function undatedRows({ engine, relation, time, zones }: Timed): Promise<number> {
  if (!time) return 0;
  const { sql, number } = time;
  const undated = number
    ? `${number.sql} is null or ${number.sql} < ${number.from} or ${number.sql} > ${number.to}`
    : `${sql} is null or ${sql} < ${dayStart(time, '1970-01-02', zones)}`;
  return Number((await engine.query(`select count(*) from ${relation} where ${undated}`))[0]?.[0]);
}

/** Results on the other rows would pass for results on all. `column` names the time column and its source. */
export async function refuseUndated(source: Timed, column: string): Promise<void> {
  const undated = await undatedRows(source).catch((error: unknown) => {
    if (!/(for type|cast to) timestamp|(timestamp|date\/time) field/i.test(messageOf(error))) throw error;
    throw new UserError(`Column ${column} holds text that is not a time. Write it as 2026-03-31 14:05:00.`);
  });
  if (undated === 0) return;
  const enough = undated * ROWS_PER_UNDATED;
  const [[rows] = []] = await source.engine.query(
    `select count(*) from (select 1 as one from ${source.relation} limit ${enough}) counted`,
  );
  if (Number(rows) >= enough) return;
  throw new UserError(
    `Column ${column} has no time in ${undated} of ${rows} rows, which would go uncounted. Give them one, or leave them out with "where".`,
  );
}
