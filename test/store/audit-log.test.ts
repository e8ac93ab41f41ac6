import { createHash } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { appendAudit, auditHead, readAudit, verifyAudit } from '../../src/store/audit-log.js';
import { inTurn } from '../../src/store/in-turn.js';
import { openStore } from '../../src/store/open-store.js';
import { hasPostgres, newDatabase } from '../support/database.js';

const NOW = new Date('2026-04-13T09:00:00Z');
const append = (store, model, reason) =>
  inTurn(store, (sql) => appendAudit(sql, NOW, [{ kind: 'review.rejected', model, reason, detail: {} }]));

async function logOfThree() {
  const store = await openStore({ DATABASE_URL: (await newDatabase()).url });
  onTestFinished(() => store.close());
  for (const [model, reason] of [
    ['churn', 'first'],
    ['fraud', 'odd \0 \ud800 "text"'],
    ['churn', 'third'],
  ])
    await append(store, model, reason);
  return store;
}

async function tamper(store, statement) {
  await store.query('alter table audit_log disable trigger append_only');
  await store.query(statement);
}

it('chains each entry to the one before, as the documentation says', async () => {
  const store = await logOfThree();
  let hash = '';
  for (const { seq, entry } of await store.query('select * from audit_log order by seq')) {
    hash = createHash('sha256').update(`${hash}\n${seq}\n${entry}`).digest('hex');
  }
  expect(await verifyAudit(store)).toEqual({ intact: true, head: { seq: 3, hash } });
  expect((await readAudit(store, 'fraud')).map(({ seq, reason }) => [seq, reason])).toEqual([
    [2, 'odd \0 \ud800 "text"'],
  ]);
});

it.each(["update audit_log set entry = '{}'", 'delete from audit_log', 'truncate audit_log'])(
  'refuses "%s"',
  async (statement) => {
    await expect((await logOfThree()).query(statement)).rejects.toThrow('append-only');
  },
);

it.each([
  ["update audit_log set entry = replace(entry, 'first', 'other')", 1, 'was changed'],
  ["update audit_log set model = 'other' where seq = 3", 3, 'was changed'],
  ['delete from audit_log where seq = 2', 2, 'was removed'],
  ['delete from audit_log where seq = 3', 3, 'was removed'],
])('finds "%s"', async (statement, seq, problem) => {
  const store = await logOfThree();
  await tamper(store, statement);
  expect(await verifyAudit(store)).toEqual({ intact: false, seq, problem });
});

it('finds a rebuilt chain only by the head that a digest printed', async () => {
  const store = await logOfThree();
  const printed = await auditHead(store);
  await tamper(store, 'delete from audit_log where seq = 3');
  await store.query('update audit_head set (seq, hash) = (select seq, hash from audit_log where seq = 2)');
  await append(store, 'churn', 'rewritten');
  expect(await verifyAudit(store)).toMatchObject({ intact: true });
  expect(await verifyAudit(store, { seq: 3, hash: printed.hash.slice(0, 16) })).toMatchObject({
    intact: false,
    seq: 3,
  });
});

it.skipIf(!hasPostgres)('stays one chain under concurrent writers', async () => {
  const store = await logOfThree();
  await Promise.all(Array.from({ length: 30 }, (_, index) => append(store, 'churn', String(index))));
  expect(await verifyAudit(store)).toMatchObject({ intact: true, head: { seq: 33 } });
});
