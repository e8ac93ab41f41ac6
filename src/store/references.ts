import type { Day, Span } from '../days/days.js';
import type { Layout } from '../profile/layout.js';
import type { Sql } from './store.js';

/** What a reference was built from. `source` describes a table, query or file of its own. */
export interface StoredSpec {
  span?: Span;
  source?: string;
}

export interface Reference {
  id: number;
  /** The model version, or "" where there are none. */
  version: string;
  number: number;
  shape: string;
  spec: StoredSpec;
  /** The days that its frozen profiles are filed under. */
  from: Day;
  to: Day;
  /** The first and last of those on which its version had rows. */
  firstDay: Day;
  lastDay: Day;
  rows: number;
}

export interface ReferenceChoice {
  id: number;
  referenceId: number;
  number: number;
  version: string;
  span?: Span;
  rows: number;
  configured: string;
  actor: string;
  reason: string;
  chosenAt: Date;
}

/** The period that a reference holds, which starts later than was asked if the source did. Absent if none was asked. */
export const periodOf = ({ spec, from, to }: Pick<Reference, 'spec' | 'from' | 'to'>): Span | undefined =>
  spec.span && { from, to };

/** Oldest first. */
export function referencesOf(sql: Sql, model: string): Promise<Reference[]> {
  return sql.query(
    `select id, model_version as version, number, shape, spec, first_day as "from", last_day as "to", rows, held.*
     from reference_versions r, lateral (select min(day) as "firstDay", max(day) as "lastDay" from profiles
       where reference_id = r.id and model_version = r.model_version and frozen) held
     where model = $1 order by id`,
    [model],
  );
}

export async function layoutOf(sql: Sql, referenceId: number): Promise<Layout> {
  const [row] = await sql.query<{ layout: Layout }>('select layout from reference_versions where id = $1', [
    referenceId,
  ]);
  return (row as { layout: Layout }).layout;
}

export async function updateReference(sql: Sql, id: number, shape: string, layout: Layout): Promise<void> {
  await sql.query('update reference_versions set shape = $2, layout = $3::text::json where id = $1', [
    id,
    shape,
    JSON.stringify(layout),
  ]);
}

/** Holds other writers of this model's references until the transaction ends. */
export async function lockReferences(sql: Sql, model: string): Promise<void> {
  await sql.query("select pg_advisory_xact_lock(hashtext('reference ' || $1))", [model]);
}

export async function addReference(
  sql: Sql,
  model: string,
  draft: Omit<Reference, 'id' | 'number'>,
  layout: Layout,
  now: Date,
): Promise<Reference> {
  const [added] = await sql.query<Pick<Reference, 'id' | 'number'>>(
    `insert into reference_versions (model, model_version, number, shape, spec, layout, first_day, last_day, rows, created_at)
     values ($1, $2, (select coalesce(max(number), 0) + 1 from reference_versions where model = $1 and model_version = $2),
       $3, $4::text::json, $5::text::json, $6, $7, $8, $9)
     returning id, number`,
    [
      model,
      draft.version,
      draft.shape,
      JSON.stringify(draft.spec),
      JSON.stringify(layout),
      draft.from,
      draft.to,
      draft.rows,
      now,
    ],
  );
  return { ...draft, ...added } as Reference;
}

/** Oldest first. */
export async function referenceChoices(sql: Sql, model: string): Promise<ReferenceChoice[]> {
  const rows = await sql.query<ReferenceChoice & Pick<Reference, 'spec' | 'from' | 'to'>>(
    `select c.id, r.id as "referenceId", r.number, r.model_version as version, r.spec, r.rows, c.configured, c.actor, c.reason,
       c.chosen_at as "chosenAt", r.first_day as "from", r.last_day as "to"
     from reference_choices c join reference_versions r on r.id = c.reference_id where r.model = $1 order by c.id`,
    [model],
  );
  return rows.map(({ spec, from, to, ...choice }) => ({ ...choice, span: periodOf({ spec, from, to }) }));
}

export async function addChoice(
  sql: Sql,
  choice: Pick<ReferenceChoice, 'referenceId' | 'configured' | 'actor' | 'reason' | 'chosenAt'>,
): Promise<void> {
  await sql.query(
    'insert into reference_choices (reference_id, configured, actor, reason, chosen_at) values ($1, $2, $3, $4, $5)',
    [choice.referenceId, choice.configured, choice.actor, choice.reason, choice.chosenAt],
  );
}
