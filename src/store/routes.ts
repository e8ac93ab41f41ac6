import type { Severity } from '../config/routes.js';
import type { AlertAction, RouteAlert } from '../incidents/routing.js';
import { dueCall, type PipelineCall } from '../reviews/pipeline-call.js';
import type { Sql } from './store.js';

/** What a route is sent, whichever form its service wants. */
export interface RouteEvent {
  action: AlertAction;
  /** The same in every event of one alert. */
  alert: string;
  at: string;
  severity: Severity;
  model: string;
  models: string[];
  channel: string;
  summary: string;
  /** Absent once the alert is resolved, as are the next two. */
  kind?: string;
  why?: string;
  whatToDo?: string;
  signals: object[];
  acknowledgedBy?: string;
  ending?: string;
}

export interface QueuedEvent {
  id: number;
  route: string;
  event: RouteEvent;
  call: PipelineCall;
  queuedAt: Date;
  failure: string | null;
}

export interface RouteBacklog {
  route: string;
  events: number;
  since: Date;
  failure: string | null;
}

export async function alertsOfThread(sql: Sql, thread: string): Promise<Map<string, RouteAlert>> {
  const rows = await sql.query<{ route: string; body: RouteAlert }>(
    'select route, body from route_alerts where thread = $1',
    [thread],
  );
  return new Map(rows.map(({ route, body }) => [route, body]));
}

export async function saveAlert(sql: Sql, thread: string, route: string, alert: RouteAlert): Promise<void> {
  await sql.query('insert into route_alerts values ($1, $2, $3) on conflict (thread, route) do update set body = $3', [
    thread,
    route,
    JSON.stringify(alert),
  ]);
}

/** So that it is raised afresh if it is still owed. */
export async function closeAlert(sql: Sql, route: string, key: string): Promise<void> {
  await sql.query(
    `update route_alerts set body = (body::jsonb || '{"status": "resolved"}')::json where route = $1 and body ->> 'key' = $2`,
    [route, key],
  );
}

export async function queueEvent(sql: Sql, now: Date, route: string, key: string, event: RouteEvent): Promise<void> {
  await sql.query('insert into route_outbox (route, event, call, queued_at) values ($1, $2, $3, $4)', [
    route,
    JSON.stringify(event),
    JSON.stringify(dueCall(key, 0, now)),
    now,
  ]);
}

/** Oldest first. */
export const queuedEvents = (sql: Sql, route: string): Promise<QueuedEvent[]> =>
  sql.query(
    'select id, route, event, call, queued_at as "queuedAt", failure from route_outbox where route = $1 order by id',
    [route],
  );

export async function saveAttempt(sql: Sql, { id, call, failure }: QueuedEvent): Promise<void> {
  await sql.query('update route_outbox set call = $2, failure = $3 where id = $1', [id, JSON.stringify(call), failure]);
}

export async function removeEvent(sql: Sql, { id }: QueuedEvent): Promise<void> {
  await sql.query('delete from route_outbox where id = $1', [id]);
}

export const routeBacklogs = (sql: Sql): Promise<RouteBacklog[]> =>
  sql.query(
    `select route, count(*) as events, min(queued_at) as since, max(failure) as failure
     from route_outbox group by route order by route`,
  );
