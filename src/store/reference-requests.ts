import type { Span } from '../days/days.js';
import type { Sql } from './store.js';

/** A period that an approver has made the reference from Slack, until it has been built or refused. */
export interface ReferenceRequest {
  span: Span;
  version?: string;
  actor: string;
  reason: string;
  /** Where a refusal is told. */
  thread: string;
  channel: string;
}

export async function addReferenceRequest(sql: Sql, model: string, request: ReferenceRequest): Promise<void> {
  await sql.query('insert into reference_requests (model, body) values ($1, $2)', [model, JSON.stringify(request)]);
}

/** Oldest first. */
export function referenceRequests(sql: Sql, model: string): Promise<{ id: number; body: ReferenceRequest }[]> {
  return sql.query('select id, body from reference_requests where model = $1 order by id', [model]);
}

/** False if another instance has taken it. */
export async function takeReferenceRequest(sql: Sql, id: number): Promise<boolean> {
  return (await sql.query('delete from reference_requests where id = $1 returning id', [id])).length > 0;
}
