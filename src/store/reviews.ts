import type { Review } from '../reviews/review.js';
import { migratedReview } from './older-documents.js';
import type { Sql } from './store.js';

async function reviewsWhere(sql: Sql, condition: string, params: unknown[]): Promise<Review[]> {
  const rows = await sql.query<{ body: Review }>(`select body from reviews where ${condition}`, params);
  return rows.map(({ body }) => migratedReview(body));
}

export async function latestReview(sql: Sql, model: string): Promise<Review | undefined> {
  return (await latestReviews(sql, [model]))[0];
}

/** The last of each model. */
export const latestReviews = (sql: Sql, models: string[]): Promise<Review[]> =>
  reviewsWhere(
    sql,
    '(model, number) in (select model, max(number) from reviews where model = any($1) group by model) order by model',
    [models],
  );

export async function readReview(sql: Sql, model: string, number: number): Promise<Review | undefined> {
  return (await reviewsWhere(sql, 'model = $1 and number = $2', [model, number]))[0];
}

export const openReviews = (sql: Sql, models: string[]): Promise<Review[]> =>
  reviewsWhere(sql, 'open and model = any($1) order by model', [models]);

/** Open, but of none of these models. */
export const strayReviews = (sql: Sql, models: string[]): Promise<Review[]> =>
  reviewsWhere(sql, 'open and model <> all($1)', [models]);

export const reviewsWithCallDue = (sql: Sql, models: string[], now: Date): Promise<Review[]> =>
  reviewsWhere(sql, 'model = any($1) and call_at <= $2 order by call_at', [models, now]);

export async function saveReview(sql: Sql, review: Review): Promise<void> {
  const { model, number, status, call } = review;
  await sql.query(
    `insert into reviews values ($1, $2, $3, $4, $5)
     on conflict (model, number) do update set open = $3, call_at = $4, body = $5`,
    [model, number, status === 'open', call?.status === 'due' ? call.dueAt : null, JSON.stringify(review)],
  );
}
