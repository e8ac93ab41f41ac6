import type { Sql } from './store.js';

/** The models that the bot was watching when it last ran, as against those that left long ago. */
export async function modelsLastRun(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ model: string }>(
    "select model from model_states where checked_at > (select max(checked_at) from model_states) - interval '1 day'",
  );
  return rows.map(({ model }) => model);
}
