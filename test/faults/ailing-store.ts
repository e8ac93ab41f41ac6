// Longer than Slack waits for an answer to a form.
const HELD_SECONDS = 3.5;

/** Keeps everyone else from a table for a while, as a backup or a stuck statement may. */
export const holdTable = (store, table) =>
  store.transaction(async (sql) => {
    await sql.query(`lock table ${table}`);
    await sql.query('select pg_sleep($1)', [HELD_SECONDS]);
  });

/** Returns a function after which reads work and every write fails with `disk_full`. That returns one which makes room. */
export async function fillableDisk(store) {
  const tables = await store.query("select tablename from pg_tables where schemaname = 'public'");
  await store.query('create table disk as select false as is_full');
  await store.query(`create function needs_room() returns trigger language plpgsql as $$
    begin if (select is_full from disk) then raise disk_full; end if; return null; end $$`);
  for (const { tablename } of tables)
    await store.query(`create trigger room before insert or update on ${tablename} execute function needs_room()`);
  return async () => {
    await store.query('update disk set is_full = true');
    return () => store.query('update disk set is_full = false');
  };
}
