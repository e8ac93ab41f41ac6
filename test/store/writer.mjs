// Appends to the embedded store's audit log until it is killed, and prints each entry's number once it has committed.
import { setTimeout as sleep } from 'node:timers/promises';
import { appendAudit } from '../../dist/store/audit-log.js';
import { inTurn } from '../../dist/store/in-turn.js';
import { openStore } from '../../dist/store/open-store.js';

const store = await openStore({});
for (let seq = 1; ; seq++) {
  await inTurn(store, async (sql) => {
    await appendAudit(sql, new Date(), [{ kind: 'run.done', model: 'churn', detail: {} }]);
    await sleep(20);
  });
  console.log(seq);
}
