import { inflateRawSync } from 'node:zlib';

/** Every row of every table as text, with compressed columns opened. */
export async function everythingIn(store) {
  const tables = await store.query('select tablename from pg_tables where schemaname = current_schema()');
  const rows = await Promise.all(tables.map(({ tablename }) => store.query(`select * from ${tablename}`)));
  const cells = rows.flat().flatMap(Object.values);
  return JSON.stringify(cells.map((cell) => (cell instanceof Uint8Array ? inflateRawSync(cell).toString() : cell)));
}

/** Every verdict that one day has had, oldest first. */
export async function revisionsOf(store, model, day) {
  const rows = await store.query('select * from verdicts where model = $1 and day = $2 order by revision', [
    model,
    day,
  ]);
  return rows.map(({ revision, body }) => ({ revision, ...JSON.parse(inflateRawSync(body).toString()) }));
}
