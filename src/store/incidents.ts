import type { Incident } from '../incidents/incident.js';
import { migratedIncident } from './older-documents.js';
import type { Sql } from './store.js';

async function incidentsWhere(sql: Sql, condition: string, ...params: unknown[]): Promise<Incident[]> {
  const rows = await sql.query<{ body: Incident }>(`select body from incidents where ${condition}`, params);
  return rows.map(({ body }) => migratedIncident(body));
}

export async function lastIncidentNumber(sql: Sql, model: string): Promise<number> {
  const [last] = await sql.query<{ number: number }>('select max(number) as number from incidents where model = $1', [
    model,
  ]);
  return last?.number ?? 0;
}

export const openIncidents = (sql: Sql, models: string[]): Promise<Incident[]> =>
  incidentsWhere(sql, 'open and model = any($1) order by model, number', models);

/** Open, but of none of these models. */
export const strayIncidents = (sql: Sql, models: string[]): Promise<Incident[]> =>
  incidentsWhere(sql, 'open and model <> all($1)', models);

export const incidentsInThread = (sql: Sql, thread: string): Promise<Incident[]> =>
  incidentsWhere(sql, 'thread = $1 order by model, number', thread);

export const openInThread = (sql: Sql, thread: string, models: string[]): Promise<Incident[]> =>
  incidentsWhere(sql, 'open and thread = $1 and model = any($2) order by model', thread, models);

export async function saveIncident(sql: Sql, incident: Incident): Promise<void> {
  const { model, number, channel, thread, closedAt } = incident;
  await sql.query(
    `insert into incidents values ($1, $2, $3, $4, $5, $6)
     on conflict (model, number) do update set channel = $3, thread = $4, open = $5, body = $6`,
    [model, number, channel, thread, !closedAt, JSON.stringify(incident)],
  );
}
