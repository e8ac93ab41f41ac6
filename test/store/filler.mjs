// Fills the embedded store's disk, and writes until the write-ahead log would need another file.
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { openStore } from '../../dist/store/open-store.js';

const store = await openStore({});
await store.query('create table notes (note text)');
const write = "insert into notes select pg_logical_emit_message(true, 'filler', repeat('x', 1000000))::text";
const { bavail, bsize } = statfsSync('.');
writeFileSync('ballast', Buffer.alloc(bavail * bsize - 1e6));
try {
  for (;;) await store.transaction((sql) => sql.query(write));
} catch (error) {
  console.log(error.message);
}
await store.query('select from notes').then(() => console.log('read'));
rmSync('ballast');
await store.query(write).then(() => console.log('written'));
await store.close();
