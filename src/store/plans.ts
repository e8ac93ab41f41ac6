import type { Model } from '../config/model.js';
import { type Calendar, calendarOf, type DatedOccasion } from '../days/calendar.js';
import type { Day } from '../days/days.js';
import type { Sql } from './store.js';

/** A holiday or an event that someone planned in Slack, as it applies to one model. */
export interface Plan extends DatedOccasion {
  id: string;
  model: string;
  /** A Slack member id. */
  by: string;
}

/** Earliest first. */
export function readPlans(sql: Sql, models: string[]): Promise<Plan[]> {
  return sql.query(
    `select id, model, kind, name, first_day as "from", last_day as "to", planned_by as by
     from plans where model = any($1) order by first_day, id, model`,
    [models],
  );
}

/** What the configuration says, and what was planned in Slack. */
export async function readCalendar(sql: Sql, { name, calendar }: Model): Promise<Calendar> {
  return calendarOf(calendar.regions, [...calendar.occasions, ...(await readPlans(sql, [name]))]);
}

/** False if the model has it already. */
export async function addPlan(sql: Sql, { model, id, kind, name, from, to, by }: Plan): Promise<boolean> {
  const added = await sql.query(
    'insert into plans values ($1, $2, $3, $4, $5, $6, $7) on conflict do nothing returning id',
    [model, id, kind, name, from, to, by],
  );
  return added.length > 0;
}

/** Drops a plan's days from `day` on. */
export async function endPlan(sql: Sql, { model, id, from }: Plan, day: Day): Promise<void> {
  if (day <= from) await sql.query('delete from plans where model = $1 and id = $2', [model, id]);
  else await sql.query('update plans set last_day = $3::date - 1 where model = $1 and id = $2', [model, id, day]);
}
